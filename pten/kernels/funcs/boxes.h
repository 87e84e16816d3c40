// The formats of boxes, and their overlap. The operations are torchvision's and in its order, so
// that an IoU has its bits, and falls on the same side of a threshold.
#pragma once

#include <cmath>
#include <limits>
#include <numbers>

#include "pten/core/macros.h"
#include "pten/infermeta/boxes_options.h"

namespace pten::funcs {

// By value, which a compiler turns into one instruction more readily than std::min and std::max.
template <class T>
PT_HOST_DEVICE T Smaller(T a, T b) {
  return b < a ? b : a;
}
template <class T>
PT_HOST_DEVICE T Larger(T a, T b) {
  return a < b ? b : a;
}

template <class T>
struct Interval {
  T low, high;
};

// What an upright box covers along x, if `axis` is 0, or along y.
template <class T>
PT_HOST_DEVICE Interval<T> IntervalOf(BoxFormat format, const T* box, int axis) {
  const T first = box[axis];
  const T second = box[axis + 2];
  if (format == BoxFormat::kCxcywh) return {first - second / 2, first + second / 2};
  return {first, format == BoxFormat::kXywh ? first + second : second};
}

template <class T>
PT_HOST_DEVICE void ConvertUpright(BoxFormat from, BoxFormat to, const T* box, T* out) {
  const Interval<T> intervals[] = {IntervalOf(from, box, 0), IntervalOf(from, box, 1)};
  for (int axis = 0; axis < 2; ++axis) {
    const auto [low, high] = intervals[axis];
    out[axis] = to == BoxFormat::kCxcywh ? (low + high) / 2 : low;
    out[axis + 2] = to == BoxFormat::kXyxy ? high : high - low;
  }
}

template <class T>
inline constexpr T kRadiansPerDegree = std::numbers::pi_v<T> / 180;

// atan2(y, x) in degrees. The C library's takes longer than all the rest of a conversion. This one
// measures from the nearest multiple of 45 degrees, where the Taylor series is short.
template <class T>
PT_HOST_DEVICE T DegreesOf(T x, T y) {
  constexpr int kPairsOfTerms = sizeof(T) == 4 ? 4 : 10;
  const T low = Smaller(std::abs(y), std::abs(x));
  const T high = Larger(std::abs(x), std::abs(y));
  // 1 or 0. A comparison would become a branch, which no CPU predicts for boxes at any angle.
  const auto is_negative = [](T value) { return T(0.5) - std::copysign(T(0.5), value); };
  const T from_diagonal = is_negative((std::numbers::sqrt2_v<T> - 1) * high - low);
  const T run = high + from_diagonal * low;
  const T tangent = run == 0 ? 0 : (low - from_diagonal * high) / run;
  const T square = tangent * tangent;
  const auto pair = [&](int k) { return 1 / T(4 * k + 1) - square * (1 / T(4 * k + 3)); };
  T series = pair(kPairsOfTerms - 1);
  for (int k = kPairsOfTerms - 2; k >= 0; --k) series = pair(k) + square * square * series;
  const T in_octant = 45 * from_diagonal + tangent * (1 / kRadiansPerDegree<T>)*series;
  const T in_quadrant = std::abs(90 * is_negative(std::abs(x) - std::abs(y)) - in_octant);
  return std::copysign(180 * is_negative(x) - in_quadrant, y);
}

template <class T>
PT_HOST_DEVICE void ConvertRotated(BoxFormat from, BoxFormat to, const T* box, T* out) {
  T width = box[2];
  T height = box[3];
  T degrees = box[4];
  T cos = 1;
  T sin = 0;
  if (from == BoxFormat::kXyxyxyxy) {
    const auto length = [](T x, T y) { return std::sqrt(x * x + y * y); };
    const T right = box[2] - box[0];
    const T up = box[1] - box[3];
    width = length(right, up);
    height = length(box[4] - box[2], box[5] - box[3]);
    degrees = DegreesOf(right, up);
    if (width != 0) {
      cos = right / width;
      sin = up / width;
    }
  } else {
    cos = std::cos(degrees * kRadiansPerDegree<T>);
    sin = std::sin(degrees * kRadiansPerDegree<T>);
  }
  out[2] = width;
  out[3] = height;
  out[4] = degrees;

  // The top side and the left one, from the corner that they share. y points down.
  const T top[] = {width * cos, -width * sin};
  const T left[] = {height * sin, height * cos};
  for (int axis = 0; axis < 2; ++axis) {
    const T to_centre = (top[axis] + left[axis]) / 2;
    const T corner = from == BoxFormat::kCxcywhr ? box[axis] - to_centre : box[axis];
    out[axis] = to == BoxFormat::kCxcywhr ? corner + to_centre : corner;
    if (to != BoxFormat::kXyxyxyxy) continue;
    out[axis + 2] = corner + top[axis];
    out[axis + 4] = corner + top[axis] + left[axis];
    out[axis + 6] = corner + left[axis];
  }
}

// An upright box, ready to be compared with many.
template <class T>
struct Rect {
  T x1, y1, x2, y2, area;
};

// A NaN anywhere makes the area NaN, and so every IoU.
template <class T>
PT_HOST_DEVICE Rect<T> RectOf(BoxFormat format, const T* box) {
  const auto [x1, x2] = IntervalOf(format, box, 0);
  const auto [y1, y2] = IntervalOf(format, box, 1);
  if (format == BoxFormat::kXyxy) return {x1, y1, x2, y2, (x2 - x1) * (y2 - y1)};
  const bool is_lost = std::isnan(x1) || std::isnan(y1) || std::isnan(x2) || std::isnan(y2);
  return {x1, y1, x2, y2, is_lost ? std::numeric_limits<T>::quiet_NaN() : box[2] * box[3]};
}

template <class T>
PT_HOST_DEVICE T Iou(const Rect<T>& a, const Rect<T>& b) {
  const T width = Larger(T(0), Smaller(a.x2, b.x2) - Larger(a.x1, b.x1));
  const T height = Larger(T(0), Smaller(a.y2, b.y2) - Larger(a.y1, b.y1));
  const T intersection = width * height;
  return intersection / (a.area + b.area - intersection);
}

}  // namespace pten::funcs
