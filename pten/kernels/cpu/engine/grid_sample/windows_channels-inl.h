// Blending windows with a channel in each lane.
#if defined(PTEN_WINDOWS_CHANNELS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef PTEN_WINDOWS_CHANNELS_INL_H
#undef PTEN_WINDOWS_CHANNELS_INL_H
#else
#define PTEN_WINDOWS_CHANNELS_INL_H
#endif

#include <algorithm>

#include "pten/core/ceil_div.h"
#include "pten/kernels/cpu/engine/grid_sample/windows_load-inl.h"
#include "pten/kernels/cpu/engine/grid_sample/windows_place-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pten::cpu::HWY_NAMESPACE {

// One window, ready to blend any run of adjacent channels.
template <class D, int kSide, int kRows>
class Window {
 public:
  using V = hn::Vec<D>;

  HWY_INLINE Window(const Windows<hn::TFromD<D>>& windows, int64_t i)
      : corner_(windows.corners[i]) {
    for (int k = 0; k < kSide; ++k) column_weights_[k] = hn::Set(D(), windows.column_weights[k][i]);
    if constexpr (kRows > 1) {
      for (int k = 0; k < kRows; ++k) row_weights_[k] = hn::Set(D(), windows.row_weights[k][i]);
    }
  }

  template <class Element>
  HWY_INLINE V Blend(const WindowPixels<Element, kSide, kRows>& pixels, int64_t channel,
                     FiniteCheck<D>* check) const {
    V columns[kSide];
#pragma GCC unroll 4
    for (int k = 0; k < kSide; ++k) {
      columns[k] = hn::Zero(D());
#pragma GCC unroll 4
      for (int row = 0; row < kRows; ++row) {
        const Element* origin = pixels.rows[row] + (pixels.columns[k] + channel);
        const V values = LoadRuns<hn::MaxLanes(D())>(D(), origin, &corner_);
        columns[k] = kRows == 1 ? values : hn::MulAdd(row_weights_[row], values, columns[k]);
      }
    }
    return SumColumns(column_weights_, columns, 1, check);
  }

 private:
  int32_t corner_;
  V column_weights_[kSide];
  V row_weights_[kRows];
};

// The last vector overlaps the one before, so there is no tail. The hardware cannot follow a grid
// that crosses rows, so this prefetches the last column, which is new where windows move right.
template <class Element, int kSide, int kRows, size_t kLanes, class T = ComputeType<Element>>
bool BlendChannels(const BlendJob<T>& job, Patch out) {
  using D = hn::CappedTag<T, kLanes>;
  constexpr int64_t kValuesAhead = 256;
  const WindowPixels<Element, kSide, kRows> pixels(job.axes, job.image);
  const Windows<T>& windows = *job.windows;
  const int64_t last_placed = windows.count - 1;
  const int64_t points_ahead = CeilDiv(kValuesAhead, job.channels);
  const int64_t last = job.channels - int64_t{kLanes};
  const bool streams = kLanes == hn::MaxLanes(PointLanes<T>()) && job.streams;
  FiniteCheck<D> check;
  for (int64_t i = job.first_point, end = i + job.points; i < end; ++i, out = out.Sub(1, 0)) {
    T* results = As<T>(out.data);
    const int32_t later_corner = windows.corners[std::min(i + points_ahead, last_placed)];
    const Window<D, kSide, kRows> window(windows, i);
    for (int64_t channel = 0;; channel = std::min(channel + int64_t{kLanes}, last)) {
      pixels.Prefetch(later_corner + pixels.columns[kSide - 1] + channel);
      const auto result = window.Blend(pixels, channel, &check);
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

}  // namespace pten::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
