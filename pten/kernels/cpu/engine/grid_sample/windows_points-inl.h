// Blending windows with a point in each lane.
#if defined(PTEN_WINDOWS_POINTS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef PTEN_WINDOWS_POINTS_INL_H
#undef PTEN_WINDOWS_POINTS_INL_H
#else
#define PTEN_WINDOWS_POINTS_INL_H
#endif

#include <algorithm>

#include "pten/kernels/cpu/engine/grid_sample/windows.h"
#include "pten/kernels/cpu/engine/grid_sample/windows_load-inl.h"
#include "pten/kernels/cpu/engine/prefetch.h"

HWY_BEFORE_NAMESPACE();
namespace pten::cpu::HWY_NAMESPACE {

// The loads set the pace, so wider vectors gain nothing, and their corners overflow the registers.
template <class T>
using PlaneLanes = hn::CappedTag<T, 32 / sizeof(T)>;

// Fills each run of kRun lanes with its lane `k`.
template <int kRun, class V>
HWY_INLINE V SpreadOverRuns(V lanes, int k) {
  if constexpr (kRun == 1) return lanes;
  if constexpr (kRun == 2) return k == 0 ? hn::DupEven(lanes) : DupOdd(lanes);
  if constexpr (kRun == 4) {
    if (k < 2) return k == 0 ? hn::Broadcast<0>(lanes) : hn::Broadcast<1>(lanes);
    return k == 2 ? hn::Broadcast<2>(lanes) : hn::Broadcast<3>(lanes);
  }
}

// Sums kRun adjacent columns of elements, `offset` from the corners. One load reads a window's
// share of a row, and the rows are summed as they come, so only the sums are transposed.
template <int kRun, class D, class Element, int kRows, class T>
HWY_INLINE void SumRows(D d, const Element* const (&rows)[kRows], int64_t offset,
                        const int32_t* corners, const T* weights, hn::Vec<D>* columns) {
  hn::Vec<D> sums[kRun];
#pragma GCC unroll 4
  for (int k = 0; k < kRun; ++k) {
    sums[k] = hn::Zero(d);
#pragma GCC unroll 4
    for (int row = 0; row < kRows; ++row) {
      const auto runs = LoadRuns<kRun, kRun>(d, rows[row] + offset, corners + k);
      if constexpr (kRows == 1) {
        sums[k] = runs;
      } else {
        const auto weight = hn::LoadU(d, weights + row * Windows<T>::kPitch);
        sums[k] = hn::MulAdd(SpreadOverRuns<kRun>(weight, k), runs, sums[k]);
      }
    }
  }
  if constexpr (kRun == 2) {
    columns[0] = hn::OddEven(hn::DupEven(sums[1]), sums[0]);
    columns[1] = hn::OddEven(sums[1], DupOdd(sums[0]));
  } else {
    if constexpr (kRun == 4) TransposeBlocks(d, sums);
    for (int k = 0; k < kRun; ++k) columns[k] = sums[k];
  }
}

// Prefetches the share of `next` that falls to the vector at `point`: some of its bytes in order if
// it is swept, and else one row each of some windows. Adjacent windows mostly share cache lines.
template <int64_t kLanes, class Element, int kRows>
HWY_INLINE void PrefetchShare(const PlacedPlane& next, int64_t swept_bytes, int64_t point,
                              const Element* const (&rows)[kRows], int64_t offset) {
  if (point >= next.points) return;
  if (swept_bytes == 0) {
    for (int row = 0; row < kRows; ++row) {
      hwy::Prefetch(rows[row] + (offset + next.corners[point + row * kLanes / kRows]));
    }
  } else if (point * kSweptBytes < swept_bytes) {
    Prefetch(next.data, point * kSweptBytes, kLanes * kSweptBytes);
  }
}

// Takes kChannels planes at a time. If kPacked, they are interleaved and a row of a window has no
// gaps. The last vector overlaps the one before, so there is no tail.
template <class Element, int kSide, int kRows, int kChannels, bool kPacked,
          class T = ComputeType<Element>>
bool BlendPoints(const BlendJob<T>& job, Patch out) {
  using D = PlaneLanes<T>;
  using V = hn::Vec<D>;
  constexpr auto kLanes = static_cast<int64_t>(hn::MaxLanes(D()));
  constexpr int kWidth = kSide * kChannels;
  constexpr int kRun = !kPacked || kWidth == 1 ? 1 : kWidth >= 4 && sizeof(T) == 4 ? 4 : 2;

  WindowPixels<Element, kSide, kRows> pixels(job.axes, job.image);
  const Windows<T>& windows = *job.windows;
  const int64_t first = job.first_point;
  const int64_t last = first + std::max<int64_t>(job.points - kLanes, 0);
  const int64_t swept_bytes = job.swept_bytes;
  FiniteCheck<D> check;
  for (int64_t channel = 0;; channel += kChannels) {
    const bool is_last = channel + kChannels == job.channels;
    const std::byte* plane = job.image + channel * job.channel_stride;
    const PlacedPlane next =
        is_last ? job.next
                : PlacedPlane{plane + job.channel_stride, windows.corners + first, job.points};
    const int64_t to_next = next.points == 0 ? 0 : As<Element>(next.data) - As<Element>(plane);
    T* results[kChannels];
    for (int c = 0; c < kChannels; ++c) results[c] = As<T>(out.at(channel + c));

    for (int64_t i = first;; i = std::min(i + kLanes, last)) {
      PrefetchShare<kLanes>(next, swept_bytes, i - first, pixels.rows,
                            to_next + (kPacked ? kWidth - 1 : 0));
      V columns[kWidth];
      const int32_t* corners = windows.corners + i;
      const T* row_weights = windows.row_weights[0] + i;
      if constexpr (kPacked && kWidth <= 2 * kRun) {
        SumRows<kRun>(D(), pixels.rows, 0, corners, row_weights, columns);
        if constexpr (constexpr int kRest = kWidth - kRun; kRest > 0) {
          SumRows<kRun>(D(), pixels.rows, kRest, corners, row_weights, columns + kRest);
        }
      } else {
#pragma GCC unroll 1
        for (int k = 0; k < kWidth; k += kRun) {
          const int64_t offset = kPacked ? k : pixels.columns[k];
          SumRows<kRun>(D(), pixels.rows, offset, corners, row_weights, columns + k);
        }
      }
      V weights[kSide];
      for (int k = 0; k < kSide; ++k) weights[k] = hn::LoadU(D(), windows.column_weights[k] + i);
      for (int c = 0; c < kChannels; ++c) {
        const V result = SumColumns(weights, columns + c, kChannels, &check);
        hn::StoreU(result, D(), results[c] + (i - first));
      }
      if (i == last) break;
    }
    if (is_last) return check.AllFinite();
    for (const Element*& row : pixels.rows) row += to_next;
  }
}

}  // namespace pten::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
