// Blending windows. Every loop does the same operations on a result, so strides change no bits.
#include <hwy/cache_control.h>

#include <algorithm>
#include <span>

#include "pten/core/ceil_div.h"
#include "pten/kernels/cpu/engine/grid_sample/windows_load-inl.h"
#include "pten/kernels/cpu/engine/grid_sample/windows_place-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pten::cpu::HWY_NAMESPACE {

// What the lanes of a vector hold.
enum class Reading : uint8_t {
  kChannels,  // Adjacent channels of one window.
  kRows,      // One channel of several windows, whose rows are packed.
  kElements,  // The same with any strides.
};

template <class Element, class D, int kSide, int kRank, Reading kReading>
class Blender {
 public:
  using T = ComputeType<Element>;
  using V = hn::Vec<D>;
  static constexpr auto kLanes = static_cast<int64_t>(hn::MaxLanes(D()));

  explicit HWY_INLINE Blender(const BlendJob<T>& job) {
    for (int k = 0; k < kSide; ++k) columns_[k] = OffsetOf(k, job.axes[0]);
    for (int row = 0; row < kRows; ++row) {
      rows_[row] = As<Element>(job.image) + OffsetOf(row % kSide, job.axes[1]) +
                   OffsetOf(row / kSide, job.axes[2]);
    }
  }

  HWY_INLINE void Advance(int64_t elements) {
    for (const Element*& row : rows_) row += elements;
  }

  // The last column, which is the new one where windows move to the right.
  HWY_INLINE void Prefetch(int64_t corner) const {
    const int64_t column = kReading == Reading::kRows ? kSide - 1 : columns_[kSide - 1];
    for (const Element* row : rows_) hwy::Prefetch(row + corner + column);
  }

  // `weights` points into the first row of those of a Windows.
  HWY_INLINE void LoadWeights(const T* weights) {
    for (int k = 0; k < kRank * kSide; ++k) {
      const T* weight = weights + k * Windows<T>::kPitch;
      weights_[k] = kReading == Reading::kChannels ? hn::Set(D(), *weight) : hn::LoadU(D(), weight);
    }
  }

  // Along W first, then H, then D.
  template <int kAxis = kRank - 1>
  HWY_INLINE V Blend(const int32_t* corners, int64_t channel = 0, int row = 0) const {
    V values[kSide];
    if constexpr (kAxis == 0 && kReading == Reading::kRows) {
      LoadRows(D(), rows_[row], corners, values);
    } else {
#pragma GCC unroll 4
      for (int k = 0; k < kSide; ++k) {
        if constexpr (kAxis == 0) {
          values[k] = Load(rows_[row] + columns_[k] + channel, corners);
        } else {
          values[k] = Blend<kAxis - 1>(corners, channel, row * kSide + k);
        }
      }
    }
    const V* weights = weights_ + ptrdiff_t{kAxis} * kSide;
    if constexpr (kSide == 1) return hn::IfThenZeroElse(hn::Eq(*weights, hn::Zero(D())), *values);
    V sum = hn::Zero(D());
    for (int k = 0; k < kSide; ++k) sum = hn::MulAdd(weights[k], values[k], sum);
    return sum;
  }

 private:
  static constexpr int kRows = kRank == 2 ? kSide : kSide * kSide;

  // A window is wider than a short axis. Its spare pixels, of weight 0, repeat the last.
  static HWY_INLINE int64_t OffsetOf(int64_t pixel, const funcs::GridAxis<T>& axis) {
    return pixel == 0 ? 0 : std::min(pixel, axis.size - 1) * axis.stride;
  }

  static HWY_INLINE V Load(const Element* base, const int32_t* corners) {
    if constexpr (kReading == Reading::kChannels) {
      return LoadRuns<kLanes>(D(), base, corners);
    } else if constexpr (kSide == 1) {
      return LoadRuns<1>(D(), base, corners);
    } else {
      return LoadScattered(D(), base, corners);
    }
  }

  const Element* rows_[kRows];  // Those of a window whose corner is 0.
  int64_t columns_[kSide];
  V weights_[kRank * kSide];
};

// A finite value minus itself is 0, and any other gives NaN, whose bits survive an Or.
template <class D>
class FiniteCheck {
 public:
  HWY_INLINE FiniteCheck() : seen_(hn::Zero(D())) {}
  HWY_INLINE void Add(hn::Vec<D> values) { seen_ = hn::Or(seen_, hn::Sub(values, values)); }
  HWY_INLINE bool AllFinite() const { return hn::AllTrue(D(), hn::Eq(seen_, seen_)); }

 private:
  hn::Vec<D> seen_;
};

// In both loops the last vector overlaps the one before, so there is no tail. Both prefetch,
// because the hardware cannot follow a grid that crosses rows.
template <class Element, int kSide, int kRank, Reading kReading, class T = ComputeType<Element>>
bool BlendPlanes(const BlendJob<T>& job, Patch out) {
  using D = PointLanes<T>;
  constexpr int64_t kPointsPerPrefetch = 4;
  Blender<Element, D, kSide, kRank, kReading> blender(job);
  const int32_t* corners = job.windows->corners + job.first_point;
  const T* weights = job.windows->weights[0] + job.first_point;
  const int64_t plane_stride = job.channel_stride / int64_t{sizeof(Element)};
  const int64_t last = std::max<int64_t>(job.points - blender.kLanes, 0);
  FiniteCheck<D> check;
  for (int64_t channel = 0;; ++channel) {
    const bool is_last_plane = channel + 1 == job.channels;
    T* results = As<T>(out.at(channel));
    for (int64_t i = 0;; i = std::min(i + blender.kLanes, last)) {
      if (!is_last_plane) {
        for (int64_t k = 0; k + kPointsPerPrefetch <= blender.kLanes; k += kPointsPerPrefetch) {
          blender.Prefetch(corners[i + k] + plane_stride);
        }
      }
      blender.LoadWeights(weights + i);
      const auto result = blender.Blend(corners + i);
      check.Add(result);
      hn::StoreU(result, D(), results + i);
      if (i == last) break;
    }
    if (is_last_plane) return check.AllFinite();
    blender.Advance(plane_stride);
  }
}

template <class Element, int kSide, int kRank, size_t kLanes, class T = ComputeType<Element>>
bool BlendPixels(const BlendJob<T>& job, Patch out) {
  using D = hn::CappedTag<T, kLanes>;
  constexpr int64_t kValuesAhead = 256;
  Blender<Element, D, kSide, kRank, Reading::kChannels> blender(job);
  const int32_t* corners = job.windows->corners + job.first_point;
  const T* weights = job.windows->weights[0] + job.first_point;
  const int64_t last_placed = job.windows->count - job.first_point - 1;
  const int64_t points_ahead = CeilDiv(kValuesAhead, job.channels);
  const int64_t last = job.channels - blender.kLanes;
  const bool streams = kLanes == hn::MaxLanes(PointLanes<T>()) && job.streams;
  FiniteCheck<D> check;
  for (int64_t i = 0, points = job.points; i < points; ++i) {
    T* results = As<T>(out.at(i));
    const int32_t corner = corners[i];
    const int32_t later_corner = corners[std::min(i + points_ahead, last_placed)];
    blender.LoadWeights(weights + i);
    for (int64_t channel = 0;; channel = std::min(channel + blender.kLanes, last)) {
      blender.Prefetch(later_corner + channel);
      const auto result = blender.Blend(&corner, channel);
      check.Add(result);
      if (streams) {
        hn::Stream(result, D(), results + channel);
      } else {
        hn::StoreU(result, D(), results + channel);
      }
      if (channel == last) break;
    }
  }
  if (streams) hwy::FlushStream();
  return check.AllFinite();
}

template <class Element, int kSide, int kRank, class T>
WindowLoops<T> PickReading(const funcs::GridAxis<T>& width, int64_t packed_channels) {
  constexpr auto kPlace = PlaceWindows<T, kSide, kRank>;
  constexpr size_t kLanes = hn::MaxLanes(PointLanes<T>());
  const auto channels = static_cast<size_t>(packed_channels);
  constexpr size_t kFew = std::min<size_t>(kLanes, 4);
  if (channels >= kLanes) return {kPlace, BlendPixels<Element, kSide, kRank, kLanes>, true};
  if (channels >= kFew) return {kPlace, BlendPixels<Element, kSide, kRank, kFew>, true};
  if (channels >= 2) return {kPlace, BlendPixels<Element, kSide, kRank, 2>, true};
  if constexpr (kSide > 1 && kSide <= kLanes) {
    if (width.stride == 1 && width.size >= kSide) {
      return {kPlace, BlendPlanes<Element, kSide, kRank, Reading::kRows>};
    }
  }
  return {kPlace, BlendPlanes<Element, kSide, kRank, Reading::kElements>};
}

template <class Element, class T = ComputeType<Element>>
WindowLoops<T> PickLoops([[maybe_unused]] std::span<const funcs::GridAxis<T>> axes,
                         [[maybe_unused]] int64_t packed_channels) {
  if constexpr (kHasVectors) {
    const bool is_volume = axes.size() == 3;
    auto* pick = is_volume ? &PickReading<Element, 2, 3, T> : &PickReading<Element, 2, 2, T>;
    if (axes[0].mode == GridMode::kBicubic) pick = &PickReading<Element, 4, 2, T>;
    if (axes[0].mode == GridMode::kNearest)
      pick = is_volume ? &PickReading<Element, 1, 3, T> : &PickReading<Element, 1, 2, T>;
    return pick(axes[0], packed_channels);
  }
  return {};
}

}  // namespace pten::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
