// The input pixels and weights that OpenCV, Pillow and PyTorch give one output pixel of a uint8
// image, along one axis. The types and the order of the operations are theirs: the last bit of a
// coordinate or a weight can change a byte.
#pragma once

#include <cmath>
#include <cstdint>

#include "pten/core/macros.h"
#include "pten/kernels/funcs/filters.h"

namespace pten::funcs {

// One instruction multiplies two pixels by two int16 weights and adds the products. Pillow's
// weights are wider, so they take two: one for these low bits, and one for the rest.
inline constexpr int kLowWeightBits = 11;

enum class ByteSampling : uint8_t {
  kIdentity,
  kFiltered,  // Pillow's, and PyTorch's with antialias: the filter widens as the axis shrinks.
  kTorch,
  kOpenCV,
  kOpenCVEnlargedArea,  // Two taps, which blend only where an output pixel straddles an edge.
  kOpenCVWholeArea,     // Each output pixel covers a whole number of input pixels.
  kOpenCVArea,
};

struct ByteAxis {
  int64_t in = 1;
  int64_t out = 1;
  double ratio = 1;   // Input pixels to an output pixel.
  double factor = 1;  // Its inverse, as OpenCV has it.
  ByteSampling sampling = ByteSampling::kIdentity;
  Filter filter = Filter::kLinear;
  bool align_corners = false;

  // Taps beyond an end repeat its pixel. They join that pixel's tap, unless each product is to be
  // rounded by itself.
  bool merges_taps = true;

  // Weights are whole multiples of 2^-precision. 0 leaves them in float32.
  int precision = 0;

  bool operator==(const ByteAxis&) const = default;

  PT_HOST_DEVICE double stretch() const {
    return sampling == ByteSampling::kFiltered && ratio > 1 ? ratio : 1;
  }

  // How far the filter reaches to either side, in input pixels.
  PT_HOST_DEVICE double support() const { return RadiusOf(filter) * stretch(); }

  // No output pixel has more.
  PT_HOST_DEVICE int64_t most_taps() const {
    if (sampling == ByteSampling::kIdentity) return 1;
    const bool is_area = sampling >= ByteSampling::kOpenCVWholeArea;
    if (!is_area && sampling != ByteSampling::kFiltered) return static_cast<int64_t>(2 * support());
    const double taps = (is_area ? ratio : 2 * support()) + 2;
    return taps < static_cast<double>(in) ? static_cast<int64_t>(taps) : in;
  }
};

// The taps of output pixel `j`: `count()` adjacent input pixels from `first()`, which never
// decreases with `j`.
class ByteTaps {
 public:
  PT_HOST_DEVICE ByteTaps(const ByteAxis& axis, int64_t j) : axis_(axis), first_(j) {
    const auto position = static_cast<double>(j);
    switch (axis.sampling) {
      case ByteSampling::kIdentity:
        listed_[0] = 1;
        break;
      case ByteSampling::kFiltered:
        SampleFiltered(position);
        break;
      case ByteSampling::kTorch:
        SampleTorch(position);
        break;
      case ByteSampling::kOpenCV:
        SampleOpenCV(position);
        break;
      case ByteSampling::kOpenCVEnlargedArea:
        SampleEnlargedArea(position);
        break;
      case ByteSampling::kOpenCVWholeArea:
        SampleWholeArea(j);
        break;
      case ByteSampling::kOpenCVArea:
        SampleArea(position);
        break;
    }
  }

  PT_HOST_DEVICE int64_t first() const { return first_; }
  PT_HOST_DEVICE int64_t count() const { return count_; }

  // The weight of tap `k`, in the axis's precision. Float32 holds any such integer exactly.
  PT_HOST_DEVICE float operator[](int64_t k) const {
    const double weight = Unrounded(k);
    if (axis_.precision == 0) return static_cast<float>(weight);
    const double scaled = weight * (1 << axis_.precision);
    return static_cast<float>(static_cast<int64_t>(scaled + std::copysign(0.5, scaled)));
  }

  // The largest weight as PyTorch finds it, also looking at those that it has yet to merge.
  PT_HOST_DEVICE double peak() const { return peak_ / total_; }

 private:
  PT_HOST_DEVICE int64_t Inside(int64_t i) const { return ClampIndex(i, 0, axis_.in - 1); }

  PT_HOST_DEVICE double FilterAt(int64_t k) const {
    return FilterWeight(axis_.filter, (static_cast<double>(first_ + k) - centre_ + 0.5) * squeeze_,
                        -0.5);
  }

  PT_HOST_DEVICE double Unrounded(int64_t k) const {
    if (axis_.sampling == ByteSampling::kFiltered) return FilterAt(k) / total_;
    if (axis_.sampling < ByteSampling::kOpenCVWholeArea) return listed_[k];
    if (k == count_ - 1) return listed_[2];
    return listed_[k == 0 ? 0 : 1];
  }

  PT_HOST_DEVICE void SampleFiltered(double j) {
    centre_ = (j + 0.5) * axis_.ratio;
    squeeze_ = 1 / axis_.stretch();
    first_ = Inside(FloorIndex(centre_ - axis_.support() + 0.5));
    count_ = Inside(FloorIndex(centre_ + axis_.support() + 0.5) - 1) - first_ + 1;
    double total = 0;
    for (int64_t k = 0; k < count_; ++k) {
      const double weight = FilterAt(k);
      total += weight;
      if (weight > peak_) peak_ = weight;
    }
    if (total != 0) total_ = total;
  }

  PT_HOST_DEVICE void SampleTorch(double j) {
    double x = axis_.align_corners ? axis_.ratio * j : axis_.ratio * (j + 0.5) - 0.5;
    if (axis_.filter == Filter::kLinear && x < 0) x = 0;
    int64_t left = FloorIndex(static_cast<float>(x));
    if (left >= axis_.in) left = axis_.in - 1;
    double t = x - static_cast<double>(left);
    if (t < 0) t = 0;
    if (t > 1) t = 1;
    ListAround(left, t);
  }

  PT_HOST_DEVICE void SampleOpenCV(double j) {
    const auto x = static_cast<float>((j + 0.5) * axis_.ratio - 0.5);
    const int64_t left = FloorIndex(x);
    const float t = x - static_cast<float>(left);
    axis_.filter == Filter::kCubic ? ListAround(left, t) : ListOpenCVPair(left, t);
  }

  PT_HOST_DEVICE void SampleEnlargedArea(double j) {
    const int64_t left = FloorIndex(j * axis_.ratio);
    const auto t = static_cast<float>(j + 1 - static_cast<double>(left + 1) * axis_.factor);
    ListOpenCVPair(left, t <= 0 ? 0 : t - static_cast<float>(FloorIndex(t)));
  }

  PT_HOST_DEVICE void SampleWholeArea(int64_t j) {
    const int64_t width = std::llround(axis_.ratio);
    first_ = Inside(j * width);
    count_ = Inside(first_ + width - 1) - first_ + 1;
    listed_[0] = listed_[1] = listed_[2] = axis_.precision == 0 ? 1 : 1 / axis_.ratio;
  }

  // Lists the weight of the first tap, of those between, and of the last.
  PT_HOST_DEVICE void SampleArea(double j) {
    constexpr double kSliver = 1e-3;  // An overlap this small is dropped.
    const double begin = j * axis_.ratio;
    const double end = begin + axis_.ratio;
    const double width = std::fmin(axis_.ratio, static_cast<double>(axis_.in) - begin);
    const int64_t whole_end = Inside(FloorIndex(end));
    const int64_t whole_begin = -FloorIndex(-begin) < whole_end ? -FloorIndex(-begin) : whole_end;
    const double head = static_cast<double>(whole_begin) - begin;
    const double tail = end - static_cast<double>(whole_end);
    first_ = head > kSliver ? whole_begin - 1 : whole_begin;
    count_ = (tail > kSliver ? whole_end + 1 : whole_end) - first_;
    listed_[0] = (head > kSliver ? head : 1) / width;
    listed_[1] = 1 / width;
    listed_[2] = listed_[count_ == 1 ? 0 : 1];
    if (tail > kSliver) listed_[2] = std::fmin(std::fmin(tail, 1), width) / width;
  }

  // The filter's taps around the point that is `t` past pixel `left`.
  PT_HOST_DEVICE void ListAround(int64_t left, double t) {
    const int reach = axis_.filter == Filter::kCubic ? 2 : 1;
    first_ = Inside(left + 1 - reach);
    count_ = Inside(left + reach) - first_ + 1;
    for (int k = 1 - reach; k <= reach; ++k) {
      double& weight = listed_[Inside(left + k) - first_];
      weight += FilterWeight(axis_.filter, k - t, -0.75);
      if (weight > peak_) peak_ = weight;
    }
  }

  // OpenCV rounds these weights half to even, so they are listed as it has them.
  PT_HOST_DEVICE void ListOpenCVPair(int64_t left, float t) {
    const bool merges = axis_.merges_taps && (left < 0 || left >= axis_.in - 1);
    const auto one = static_cast<float>(1 << axis_.precision);
    first_ = merges ? Inside(left) : left;
    count_ = merges ? 1 : 2;
    listed_[0] = merges ? 1 : std::rint((1 - t) * one) / one;
    listed_[1] = std::rint(t * one) / one;
  }

  const ByteAxis& axis_;
  int64_t first_;
  int64_t count_ = 1;
  double listed_[4] = {};
  double centre_ = 0;
  double squeeze_ = 1;
  double total_ = 1;
  double peak_ = 0;
};

}  // namespace pten::funcs
