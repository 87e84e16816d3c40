// What the kernels of group normalisation share.
//
// Deviations are taken from the first element of a group and summed in float64. That is three
// operations an element, which a data-centre GPU does in less time than it takes to fetch one. For
// narrower data no offset or magnitude then calls for a second look, and partial sums simply add.
#pragma once

#include <cmath>
#include <cstdint>
#include <type_traits>

#include "pten/core/float16.h"
#include "pten/kernels/funcs/moments.h"
#include "pten/kernels/gpu/engine/divisor.h"
#include "pten/kernels/gpu/engine/pack.h"
#include "pten/kernels/gpu/engine/warp.h"

namespace pten::gpu {

// float64 has no bits to spare, so it is measured again, from the mean that the first pass found.
template <class T>
inline constexpr int kMeasuringPasses = std::is_same_v<T, double> ? 2 : 1;

// A weight or a bias. At most one of the pointers is set.
template <class T, class F = ComputeType<T>>
struct ChannelValues {
  const F* wide;
  const T* narrow;
  F absent;

  template <int kCount>
  __device__ Pack<F, kCount> From(int64_t channel) const {
    Pack<F, kCount> values;
    if (wide != nullptr) {
      for (int i = 0; i < kCount; ++i) values[i] = __ldg(wide + channel + i);
      return values;
    }
    if constexpr (kIsHalf<T>) {
      if (narrow != nullptr) {
        for (int i = 0; i < kCount; ++i) values[i] = T::FromBits(__ldg(&narrow[channel + i].x));
        return values;
      }
    }
    for (F& value : values.lanes) value = absent;
    return values;
  }
};

// No size is 0. x is dense, and may be y. A group's `index` is its position in [batch, groups].
template <class T>
struct GroupNorm {
  using F = ComputeType<T>;
  using Map = funcs::Affine<F>;

  int64_t group_count;  // In the whole batch.
  Divisor<int64_t> groups;
  Divisor<int64_t> group_channels;
  int64_t channels;
  int64_t pixels;  // Of one image.

  const T* x = nullptr;
  bool x_has_pixels = false;  // [batch, pixels, channels], not [batch, channels, pixels].
  ChannelValues<T> weight;
  ChannelValues<T> bias;
  double epsilon;

  T* y = nullptr;
  F* mean;
  F* variance;

  int64_t batch() const { return group_count / groups.value(); }
  __host__ __device__ int64_t group_size() const { return group_channels.value() * pixels; }

  // The offset of a group's first element.
  __device__ int64_t Start(int64_t sample, int64_t group) const {
    return sample * (channels * pixels) +
           group * (x_has_pixels ? group_channels.value() : group_size());
  }

  // Stores the statistics of a group if `stores`, and returns its map.
  __device__ Map Conclude(int64_t index, const funcs::Moments<double>& moments, bool stores) const {
    if (stores) {
      mean[index] = static_cast<F>(moments.mean());
      variance[index] = static_cast<F>(moments.variance());
    }
    return moments.template StandardiserIn<F>(epsilon);
  }

  // `map`, followed by the weight and the bias of `channel`.
  __device__ Map ForChannel(const Map& map, int64_t channel) const {
    return map.Then(weight.template From<1>(channel)[0], bias.template From<1>(channel)[0]);
  }
};

// An infinite pivot would turn an infinite mean into NaN.
__device__ inline double PivotAt(double value) { return std::isfinite(value) ? value : 0; }

template <class T>
__device__ void AddDeviation(T element, double pivot, funcs::Deviations* sums) {
  const double deviation = static_cast<ComputeType<T>>(element) - pivot;
  sums->sum += deviation;
  sums->squares = std::fma(deviation, deviation, sums->squares);
}

}  // namespace pten::gpu
