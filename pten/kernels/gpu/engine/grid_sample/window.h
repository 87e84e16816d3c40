// A point's taps in registers: placed once, and then applied to any number of channels.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "pten/core/float16.h"
#include "pten/kernels/funcs/grid_sample.h"
#include "pten/kernels/gpu/engine/pack.h"

namespace pten::gpu {

// Offsets fit in 32 bits. A tap outside the image loads the nearest pixel, which costs less than
// a branch, and then takes 0 instead: a weight of 0 would let an infinity through.
template <GridMode kMode, int kRank>
class Window {
 public:
  // The usual padding gets code of its own, without the tests for the others.
  __device__ Window(const funcs::GridAxis<float>* axes, const float* coordinates) {
    if (axes[0].padding == GridPadding::kZeros) {
      Place(axes, GridPadding::kZeros, coordinates);
    } else {
      Place(axes, axes[0].padding, coordinates);
    }
  }

  // `kLanes` adjacent channels, whose plane is at `origin`. All loads start before the first is
  // used.
  template <int kLanes, class Element>
  __device__ Pack<Element, kLanes> Blend(const Element* x, int32_t origin) const {
    using Pixel = Pack<Element, kLanes>;
    Pixel pixels[kTaps];
#pragma unroll
    for (int n = 0; n < kTaps; ++n) pixels[n] = Load<kLanes>(x + (origin + TapAt(n).offset));
#pragma unroll
    for (int n = 0; n < kTaps; ++n) {
      if (!TapAt(n).inside) pixels[n] = {};
    }
    if constexpr (kMode == GridMode::kNearest) {
      return pixels[0];
    } else {
      Pixel result;
#pragma unroll
      for (int lane = 0; lane < kLanes; ++lane) {
        float sum = 0;
#pragma unroll
        for (int n = 0; n < kTaps; ++n) {
          sum = std::fma(TapAt(n).weight, static_cast<float>(pixels[n][lane]), sum);
        }
        result[lane] = static_cast<Element>(sum);
      }
      return result;
    }
  }

 private:
  static constexpr int kSide = funcs::TapCount(kMode);
  static constexpr int kTaps = kSide * kSide * (kRank == 3 ? kSide : 1);

  struct Tap {
    int32_t offset;
    float weight;
    bool inside;
  };

  __device__ void Place(const funcs::GridAxis<float>* axes, GridPadding padding,
                        const float* coordinates) {
#pragma unroll
    for (int i = 0; i < kRank; ++i) {
      funcs::GridAxis<float> axis = axes[i];
      axis.padding = padding;
      const bool is_nan = std::isnan(coordinates[i]);
      axis.ForEachTap<kMode, int32_t>(coordinates[i], [&](int tap, int32_t pixel, float weight) {
        const int32_t nearest = std::max(std::min(pixel, static_cast<int32_t>(axis.size) - 1), 0);
        taps_[i][tap] = {nearest * static_cast<int32_t>(axis.stride), weight,
                         !is_nan && nearest == pixel};
      });
    }
  }

  // `n` counts along W first.
  __device__ Tap TapAt(int n) const {
    const auto both = [](const Tap& a, const Tap& b) {
      return Tap{a.offset + b.offset, a.weight * b.weight, a.inside && b.inside};
    };
    Tap row = taps_[1][n / kSide % kSide];
    if constexpr (kRank == 3) row = both(taps_[2][n / kSide / kSide], row);
    return both(row, taps_[0][n % kSide]);
  }

  Tap taps_[kRank][kSide];
};

}  // namespace pten::gpu
