#include "pten/kernels/cpu/engine/roi_align/tap_pool.h"

#define HWY_TARGET_INCLUDE "pten/kernels/cpu/engine/roi_align/tap_pool-inl.h"
#include "pten/backends/cpu/simd.h"
#include HWY_TARGET_INCLUDE

#include <hwy/cache_control.h>

namespace pten::cpu {
namespace {

constexpr int64_t kPartLength = 256;

template <class Source>
auto LoopFor(SimdTarget target, bool takes_max) {
  return takes_max ? PT_FOR_TARGET(target, MaxBins<Source>)
                   : PT_FOR_TARGET(target, SumBins<Source>);
}

}  // namespace

template <class T>
TapPool<T>::TapPool(SimdTarget target, DataType source, bool takes_max, int64_t most_taps)
    : loop_(LoopFor<T>(target, takes_max)),
      source_size_(ElementSize(source)),
      sums_in_parts_(!takes_max && most_taps > kMaxRunningSum) {
  if constexpr (std::is_same_v<T, float>) {
    if (source == DataType::FLOAT16) loop_ = LoopFor<float16>(target, takes_max);
    if (source == DataType::BFLOAT16) loop_ = LoopFor<bfloat16>(target, takes_max);
  }
}

template <class T>
void TapPool<T>::SumInParts(std::span<const Bin<T>> bins, const Patch& from, const Patch& to,
                            PackedRuns runs) const {
  const auto sum = [&](std::span<const BinTap<T>> taps, std::byte* source, T* target,
                       int64_t length) {
    double totals[kPartLength];
    std::fill_n(totals, length, 0);
    while (!taps.empty()) {
      const auto count = static_cast<int32_t>(std::min<int64_t>(std::ssize(taps), kMaxRunningSum));
      const Bin<T> part = {taps.data(), count, 0};
      loop_({&part, 1}, {source, from.row_stride}, {reinterpret_cast<std::byte*>(target)},
            {1, length});
      for (int64_t i = 0; i < length; ++i) totals[i] += target[i];
      taps = taps.subspan(part.taps().size());
    }
    std::copy_n(totals, length, target);
  };
  for (int64_t row = 0; const Bin<T>& bin : bins) {
    const Patch target = to.Sub(row++, 0);
    if (bin.tap_count <= kMaxRunningSum) {
      loop_({&bin, 1}, from, target, runs);
    } else {
      for (int64_t col = 0; col < runs.cols; ++col) {
        for (int64_t i = 0; i < runs.length; i += kPartLength) {
          sum(bin.taps(), from.at(0, col) + i * source_size_,
              reinterpret_cast<T*>(target.at(0, col)) + i, std::min(kPartLength, runs.length - i));
        }
      }
    }
  }
}

template class TapPool<float>;
template class TapPool<double>;

RowWriter RowWriterFor(SimdTarget target, bool streams) {
  return streams ? PT_FOR_TARGET(target, StreamRows) : PT_FOR_TARGET(target, StoreRows);
}

void FinishStreaming() { hwy::FlushStream(); }

}  // namespace pten::cpu
