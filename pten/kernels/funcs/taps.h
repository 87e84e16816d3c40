// Which input pixels each output pixel of one axis blends, and with what weights. A resize of
// several axes is the product of these.
#pragma once

#include <cmath>
#include <cstdint>

#include "pten/core/macros.h"
#include "pten/kernels/funcs/coordinates.h"
#include "pten/kernels/funcs/filters.h"

namespace pten::funcs {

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

struct LinearTaps {
  int64_t pixel;
  double share_of_next;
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

  // It holds from one pixel to `most`, which is max_taps().
  PT_HOST_DEVICE Window WindowOf(int64_t j, int64_t most) const {
    Window window = IsCell() ? CellOf(j) : AroundCoordinate(j);
    int64_t end = window.first + window.count;
    if (border != Border::kRepeat) {
      window.first = SourceOf(window.first);
      end = end < in ? end : in;
    }
    window.count = ClampIndex(end - window.first, 1, most);
    return window;
  }

  // A shorter way to the same two taps, for the commonest filter.
  PT_HOST_DEVICE bool IsPlainLinear() const {
    return filter == Filter::kLinear && border == Border::kRepeat && stretch == 1;
  }
  PT_HOST_DEVICE LinearTaps LinearAt(int64_t j) const {
    const double c = Bounded(coordinates(j), 1);
    const int64_t pixel = FloorIndex(c);
    return {pixel, c - static_cast<double>(pixel)};
  }

  PT_HOST_DEVICE int64_t SourceOf(int64_t pixel) const { return ClampIndex(pixel, 0, in - 1); }

  PT_HOST_DEVICE bool IsInside(int64_t j) const {
    return coordinates(j) >= 0 && coordinates(j) <= static_cast<double>(in - 1);
  }

  // What the weights of a window are multiplied by, given their sum.
  PT_HOST_DEVICE double Normalizer(double total) const {
    return border == Border::kZero || filter == Filter::kOverlap || total == 0 ? 1 : 1 / total;
  }

  PT_HOST_DEVICE double Weight(const Window& window, int64_t pixel) const {
    const double start = static_cast<double>(pixel) - window.origin;
    switch (filter) {
      case Filter::kWholePixels:
        return 1;
      case Filter::kOverlap: {
        const double width = std::fmin(coordinates.ratio(), double(in) - window.origin);
        return (std::fmin(start + 1, width) - std::fmax(start, 0)) / width;
      }
      case Filter::kOverlapOfTwo:
        return pixel == window.first ? 1 - window.origin : window.origin;
      default:
        return FilterWeight(filter, (start + 0.5) * (1 / stretch), cubic_a);
    }
  }

 private:
  // Only a broadcast axis can be longer. The limit keeps conversions to int64 defined.
  static constexpr double kFarthest = 0x1p62;

  PT_HOST_DEVICE bool IsCell() const { return filter >= Filter::kWholePixels; }

  PT_HOST_DEVICE double radius() const { return RadiusOf(filter) * stretch; }

  // A crop can put a coordinate anywhere, but all that are far outside read the same pixel.
  PT_HOST_DEVICE double Bounded(double position, double reach) const {
    const double high = double(in) + reach < kFarthest ? double(in) + reach : kFarthest;
    const double raised = position > -reach ? position : -reach;
    return raised < high ? raised : high;
  }

  PT_HOST_DEVICE Window AroundCoordinate(int64_t j) const {
    const double reach = radius();
    const double centre = Bounded(coordinates(j) + 0.5, reach);
    const int64_t first = FloorIndex(centre - reach + 0.5);
    return {first, FloorIndex(centre + reach + 0.5) - first, centre};
  }

  PT_HOST_DEVICE Window CellOf(int64_t j) const {
    if (filter == Filter::kWholePixels) {
      const auto first = static_cast<int64_t>(__int128_t{j} * in / out);
      return {first, static_cast<int64_t>((__int128_t{j + 1} * in + out - 1) / out) - first, 0};
    }
    const double ratio = coordinates.ratio();
    const double start = static_cast<double>(j) * ratio;
    if (filter == Filter::kOverlapOfTwo) {
      const int64_t first = FloorIndex(start);
      const double scale = coordinates.denominator / coordinates.numerator;
      const double share = double(j + 1) - double(first + 1) * scale;
      return {first, 2, share > 0 ? share - double(FloorIndex(share)) : 0};
    }
    // OpenCV leaves out a pixel of which the cell covers no more than this.
    constexpr double kSliver = 1e-3;
    const int64_t first = FloorIndex(start + kSliver);
    return {first, -FloorIndex(kSliver - start - ratio) - first, start};
  }
};

}  // namespace pten::funcs
