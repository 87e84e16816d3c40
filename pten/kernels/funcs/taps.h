// Which input pixels each output pixel of one axis blends, and with what weights. A resize of
// several axes is the product of these.
#pragma once

#include <cmath>
#include <cstdint>

#include "pten/core/macros.h"
#include "pten/kernels/funcs/coordinates.h"

namespace pten::funcs {

enum class Filter : uint8_t {
  // Functions of the distance from the output's coordinate.
  kBox,
  kLinear,
  kCubic,
  kLanczos3,
  kLanczos4,
  // Means over the cell [j * ratio, (j + 1) * ratio).
  kWholePixels,   // Each pixel that it touches counts fully, as in adaptive pooling.
  kOverlap,       // Each counts by its overlap.
  kOverlapOfTwo,  // The same if it touches at most two. OpenCV's, when some axis grows.
};

// What the taps outside the input read.
enum class Border : uint8_t {
  kRepeat,   // The edge.
  kExclude,  // Nothing, and the other weights grow to make up for them.
  kZero,
};

// The pixels [first, first + count), which may lie outside the input.
struct Window {
  int64_t first;
  int64_t count;
  double origin;  // What Weight measures from.
};

struct TapAxis {
  int64_t in = 1;
  int64_t out = 1;
  Coordinates coordinates = {};
  Filter filter = Filter::kLinear;
  Border border = Border::kRepeat;
  double stretch = 1;  // How many times wider antialiasing makes the filter.
  double cubic_a = 0;

  // The most pixels in a window.
  PT_HOST_DEVICE int64_t max_taps() const {
    if (filter == Filter::kOverlapOfTwo) return 2;
    const double width = IsCell() ? coordinates.ratio() : 2 * radius();
    const double whole = std::ceil(width < kFarthest ? width : kFarthest);
    return static_cast<int64_t>(whole) + (IsCell() && whole != width ? 1 : 0);
  }

  // It holds at least one pixel.
  PT_HOST_DEVICE Window WindowOf(int64_t j) const {
    Window window = IsCell() ? CellOf(j) : AroundCoordinate(j);
    int64_t end = window.first + window.count;
    if (border != Border::kRepeat) {
      window.first = SourceOf(window.first);
      end = end < in ? end : in;
    }
    window.count = Clamp(end - window.first, 1, max_taps());
    return window;
  }

  PT_HOST_DEVICE int64_t SourceOf(int64_t pixel) const { return Clamp(pixel, 0, in - 1); }

  PT_HOST_DEVICE bool IsInside(int64_t j) const {
    return coordinates(j) >= 0 && coordinates(j) <= static_cast<double>(in - 1);
  }

  // What the weights of a window are multiplied by, given their sum.
  PT_HOST_DEVICE double Normalizer(double total) const {
    return border == Border::kZero || filter == Filter::kOverlap || total == 0 ? 1 : 1 / total;
  }

  PT_HOST_DEVICE double Weight(const Window& window, int64_t pixel) const {
    const double start = static_cast<double>(pixel) - window.origin;
    const double distance = (start + 0.5) * (1 / stretch);
    const double d = std::fabs(distance);
    switch (filter) {
      case Filter::kBox:
        return distance > -0.5 && distance <= 0.5 ? 1 : 0;
      case Filter::kLinear:
        return d < 1 ? 1 - d : 0;
      case Filter::kCubic:
        if (d < 1) return ((cubic_a + 2) * d - (cubic_a + 3)) * d * d + 1;
        return d < 2 ? (((d - 5) * d + 8) * d - 4) * cubic_a : 0;
      case Filter::kLanczos3:
        return Lanczos(d, 3);
      case Filter::kLanczos4:
        return Lanczos(d, 4);
      case Filter::kWholePixels:
        return 1;
      case Filter::kOverlap: {
        const double width = std::fmin(coordinates.ratio(), double(in) - window.origin);
        return (std::fmin(start + 1, width) - std::fmax(start, 0)) / width;
      }
      case Filter::kOverlapOfTwo:
        return pixel == window.first ? 1 - window.origin : window.origin;
    }
    return 0;
  }

 private:
  // Only a broadcast axis can be longer. The limit keeps conversions to int64 defined.
  static constexpr double kFarthest = 0x1p62;

  PT_HOST_DEVICE static int64_t Clamp(int64_t value, int64_t low, int64_t high) {
    if (value < low) return low;
    return value < high ? value : high;
  }

  // std::floor is a library call on the baseline instruction set.
  PT_HOST_DEVICE static int64_t Floor(double value) {
    const auto whole = static_cast<int64_t>(value);
    return static_cast<double>(whole) > value ? whole - 1 : whole;
  }

  PT_HOST_DEVICE static double Lanczos(double distance, double lobes) {
    if (distance == 0) return 1;
    const double angle = distance * 3.14159265358979323846;
    return distance < lobes ? lobes * std::sin(angle) * std::sin(angle / lobes) / (angle * angle)
                            : 0;
  }

  PT_HOST_DEVICE bool IsCell() const { return filter >= Filter::kWholePixels; }

  // The filters are in order of their radius: 0.5, and then 1 to 4.
  PT_HOST_DEVICE double radius() const {
    return (filter == Filter::kBox ? 0.5 : static_cast<double>(filter)) * stretch;
  }

  // A crop can put a coordinate anywhere, but all that are far outside read the same pixel.
  PT_HOST_DEVICE Window AroundCoordinate(int64_t j) const {
    const double reach = radius();
    double centre = coordinates(j) + 0.5;
    if (!(centre > -reach)) centre = -reach;
    if (centre > double(in) + reach) centre = double(in) + reach;
    if (centre > kFarthest) centre = kFarthest;
    const int64_t first = Floor(centre - reach + 0.5);
    return {first, Floor(centre + reach + 0.5) - first, centre};
  }

  PT_HOST_DEVICE Window CellOf(int64_t j) const {
    if (filter == Filter::kWholePixels) {
      const auto first = static_cast<int64_t>(__int128_t{j} * in / out);
      return {first, static_cast<int64_t>((__int128_t{j + 1} * in + out - 1) / out) - first, 0};
    }
    const double ratio = coordinates.ratio();
    const double start = static_cast<double>(j) * ratio;
    if (filter == Filter::kOverlapOfTwo) {
      const int64_t first = Floor(start);
      const double share = double(j + 1) - double(first + 1) * (1 / ratio);
      return {first, 2, share > 0 ? share - double(Floor(share)) : 0};
    }
    // OpenCV leaves out a pixel of which the cell covers no more than this.
    constexpr double kSliver = 1e-3;
    const int64_t first = Floor(start + kSliver);
    return {first, -Floor(kSliver - start - ratio) - first, start};
  }
};

}  // namespace pten::funcs
