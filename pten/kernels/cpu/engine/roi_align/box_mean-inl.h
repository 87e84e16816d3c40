// The inner loops of a BoxMean.
#include <algorithm>

#include "pten/kernels/cpu/engine/bytes-inl.h"
#include "pten/kernels/cpu/engine/float_lanes-inl.h"
#include "pten/kernels/cpu/engine/roi_align/box_mean.h"

HWY_BEFORE_NAMESPACE();
namespace pten::cpu::HWY_NAMESPACE {

template <int64_t kVectors, class Source, class T>
HWY_INLINE void AverageBin(const Bin<T>& rows, const Bin<T>& cols, Patch pixels, Source* to,
                           bool streams) {
  const hn::ScalableTag<T> d;
  using V = hn::Vec<decltype(d)>;
  constexpr auto kLanes = static_cast<int64_t>(hn::MaxLanes(d));
  V sums[kVectors];
  for (V& sum : sums) sum = hn::Zero(d);
  for (const BinTap<T>& col : cols.taps()) {
    V column[kVectors];
    for (V& sum : column) sum = hn::Zero(d);
    for (const BinTap<T>& row : rows.taps()) {
      const Source* values = As<Source>(pixels.at(row.row, col.row));
      const V weight = hn::Set(d, row.weight);
      for (int64_t v = 0; v < kVectors; ++v) {
        column[v] = hn::MulAdd(weight, LoadWidened(d, values + v * kLanes), column[v]);
      }
    }
    const V weight = hn::Set(d, col.weight);
    for (int64_t v = 0; v < kVectors; ++v) sums[v] = hn::MulAdd(weight, column[v], sums[v]);
  }
  if constexpr (!kIsHalf<Source>) {
    if (streams) {
      for (int64_t v = 0; v < kVectors; ++v) hn::Stream(sums[v], d, to + v * kLanes);
      return;
    }
  }
  for (int64_t v = 0; v < kVectors; ++v) StoreNarrowed(sums[v], d, to + v * kLanes);
}

template <class Source, class T = ComputeType<Source>>
void AverageBox(const BoxPlan<T>& plan, const Patch& source, int64_t channels, const Patch& result,
                bool streams) {
  constexpr auto kLanes = static_cast<int64_t>(hn::MaxLanes(hn::ScalableTag<T>()));
  const Patch pixels = {source.data, source.row_stride, source.col_stride};
  std::byte* target = result.data;
  for (const Bin<T>& rows : plan.rows) {
    for (const Bin<T>& cols : plan.cols) {
      const auto from = [&](int64_t channel) {
        return Patch{pixels.data + channel * int64_t{sizeof(Source)}, pixels.row_stride,
                     pixels.col_stride};
      };
      int64_t c = 0;
      for (; channels - c >= 8 * kLanes; c += 8 * kLanes) {
        AverageBin<8>(rows, cols, from(c), As<Source>(target) + c, streams);
      }
      for (; c < channels; c += 2 * kLanes) {
        c = std::min(c, channels - 2 * kLanes);  // The last step overlaps the one before.
        AverageBin<2>(rows, cols, from(c), As<Source>(target) + c, streams);
      }
      target += result.row_stride;
    }
  }
}

template <class Source>
BoxMean<ComputeType<Source>> BoxMeanOf() {
  if constexpr (kVectorBytes == kCacheLine) return AverageBox<Source>;
  return nullptr;
}

}  // namespace pten::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
