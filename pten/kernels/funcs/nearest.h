#pragma once

#include <array>
#include <cstdint>

#include "pten/core/macros.h"
#include "pten/core/meta_tensor.h"
#include "pten/infermeta/resize.h"

namespace pten::funcs {

// Which source index each output index of one axis copies. A default one is the identity.
class NearestAxis {
 public:
  NearestAxis() = default;

  // floor(j * ratio) in integers, or with `round` the nearest index, ties upward.
  static NearestAxis Exact(int64_t size, Fraction ratio, bool round = false) {
    return {size, round, ratio, 0};
  }

  // The same with a float32 product, which is Paddle's.
  static NearestAxis Float32(int64_t size, float ratio, bool round = false) {
    return {size, round, {0, 0}, ratio};
  }

  PT_HOST_DEVICE int64_t operator()(int64_t j) const {
    if (fraction_.denominator == 0) {
      const double position = double{ratio_ * static_cast<float>(j)} + (round_ ? 0.5 : 0.0);
      return position < static_cast<double>(last_) ? static_cast<int64_t>(position) : last_;
    }
    const __int128_t scaled =
        __int128_t{j} * fraction_.numerator + (round_ ? fraction_.denominator / 2 : 0);
    // A 128-bit division is several times slower.
    const auto index = scaled <= INT64_MAX ? static_cast<int64_t>(scaled) / fraction_.denominator
                                           : static_cast<int64_t>(scaled / fraction_.denominator);
    return index < last_ ? index : last_;
  }

 private:
  NearestAxis(int64_t size, bool round, Fraction fraction, float ratio)
      : last_(size - 1), fraction_(fraction), ratio_(ratio), round_(round) {}

  int64_t last_ = INT64_MAX;
  Fraction fraction_ = {1, 1};
  float ratio_ = 0;
  bool round_ = false;
};

// For D, H and W. A tensor with fewer spatial axes uses the last ones.
using NearestAxes = std::array<NearestAxis, 3>;

// `scale` is 0 when the sizes alone give the ratio.
inline NearestAxis MakeNearestAxis(int64_t in, int64_t out, double scale, bool align_corners,
                                   Convention convention) {
  Fraction ratio = {in, out};
  if (align_corners) ratio = out > 1 ? Fraction{in - 1, out - 1} : Fraction{0, 1};
  const bool by_scale = scale > 0 && !align_corners;
  // Float32 cannot name each index of a longer axis, and would repeat some and skip others.
  constexpr int64_t kLongestInFloat32 = 1 << 24;
  if (convention == Convention::kExact || in > kLongestInFloat32 || out > kLongestInFloat32) {
    if (by_scale) ratio = {FractionOf(scale).denominator, FractionOf(scale).numerator};
    return NearestAxis::Exact(in, ratio, align_corners);
  }
  const float of_sizes =
      static_cast<float>(ratio.numerator) / static_cast<float>(ratio.denominator);
  return NearestAxis::Float32(in, by_scale ? static_cast<float>(1 / scale) : of_sizes,
                              align_corners);
}

inline NearestAxes MakeNearestAxes(const MetaTensor& x, const InterpolateOptions& options,
                                   const MetaTensor& out) {
  NearestAxes axes;
  // Paddle copies when no size changes, although a scale of 1.1 would repeat some pixels.
  if (options.convention == Convention::kPaddle && x.dims() == out.dims()) return axes;
  const int spatial_rank = x.rank() - 2;
  const int first_spatial = IsChannelsLast(out.layout()) ? 1 : 2;
  auto* axis = axes.end() - spatial_rank;
  for (int i = 0; i < spatial_rank; ++i) {
    *axis++ = MakeNearestAxis(x.dims()[first_spatial + i], out.dims()[first_spatial + i],
                              options.recompute_scale_factor ? 0 : ScaleFactorOf(options, i),
                              options.align_corners, options.convention);
  }
  return axes;
}

}  // namespace pten::funcs
