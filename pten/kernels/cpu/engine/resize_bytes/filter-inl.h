// The inner loops of RowFilter.
#include "pten/kernels/cpu/engine/resize_bytes/filter.h"
#include "pten/kernels/cpu/engine/resize_bytes/pairs-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pten::cpu::HWY_NAMESPACE {

inline constexpr int64_t kBlocks = kVectorBytes / kWindowBytes;

inline int64_t BlocksInVector() { return kBlocks; }

#if HWY_TARGET != HWY_SCALAR && HWY_TARGET != HWY_EMU128

using FilterKind = FilterPlan::Kind;
using Bytes = hn::ScalableTag<uint8_t>;

// The windows of one vector, as they move along the taps.
template <bool kSplit>
class Windows {
 public:
  HWY_INLINE Windows(const int64_t* offsets, const LaneShuffle* shuffle, int64_t pixel_stride)
      : shuffle_(hn::LoadU(Bytes(), reinterpret_cast<const uint8_t*>(shuffle))),
        pixel_stride_(pixel_stride) {
    for (int64_t b = 0; b < kBlocks; ++b) offsets_[b] = offsets[b];
  }

  HWY_INLINE hn::Vec<Bytes> Taps(const std::byte* row) const {
    auto bytes = Load(Bytes(), row, offsets_);
    if constexpr (kSplit) {
      bytes = hn::InterleaveLower(Bytes(), bytes, Load(Bytes(), row + pixel_stride_, offsets_));
    }
    return hn::TableLookupBytesOr0(bytes, shuffle_);
  }

  HWY_INLINE void Advance(int64_t pixels) {
    for (int64_t& offset : offsets_) offset += pixels * pixel_stride_;
  }

 private:
  template <class D>
  static HWY_INLINE hn::Vec<D> Load(D d, const std::byte* row, const int64_t* offsets) {
    constexpr int64_t kHalf = hn::MaxLanes(D()) / kWindowBytes / 2;
    if constexpr (kHalf == 0) {
      return hn::LoadU(d, As<uint8_t>(row + *offsets));
    } else {
      const hn::Half<D> half;
      return hn::Combine(d, Load(half, row, offsets + kHalf), Load(half, row, offsets));
    }
  }

  hn::Vec<Bytes> shuffle_;
  int64_t offsets_[kBlocks];
  int64_t pixel_stride_;
};

// A row is too short for the hardware to learn its stream in time.
HWY_INLINE void Prefetch(const FilterRows& rows, const int64_t* offsets) {
  for (const std::byte* row : rows.upcoming) {
    for (int64_t b = 0; b < kBlocks; b += 2) __builtin_prefetch(row + offsets[b]);
  }
}

template <FilterKind kKind, bool kSplit, bool kSharesWindows = false>
void FilterPairs(const FilterPlan& plan, FilterRows rows, int64_t step, int64_t end) {
  constexpr bool kWide = kKind == FilterKind::kWidePairs;
  constexpr int64_t kLanes = kBlocks * kGroupSlots;
  const Int16s d;
  // Copies, since a vector store could change the originals as far as the compiler knows.
  const int64_t rounds = kKind == FilterKind::kOnePair ? 1 : plan.rounds;
  const int64_t pixel_stride = plan.pixel_stride;
  const int shift = plan.descale.shift;
  const auto bias = hn::Set(Int32s(), plan.descale.bias);
  const auto lowest = hn::Set(d, plan.descale.lowest);
  const auto highest = hn::Set(d, plan.descale.highest);
  const int64_t* offsets = &plan.windows[step * 2 * kBlocks];
  const LaneShuffle* shuffle = &plan.shuffles[step * 2 * kLanes];
  const auto* weights = &plan.weights[plan.WeightsOf(step * 2 * kBlocks)].first;

  for (; step < end; ++step) {
    hn::Vec<Int32s> halves[2][kFilterRows];
    Prefetch(rows, offsets);
#pragma GCC unroll 2
    for (auto& half : halves) {
      Windows<kSplit> windows(offsets, shuffle, pixel_stride);
      PairSum<kWide> sums[kFilterRows];
      for (auto& sum : sums) sum.StartFrom(bias);
      int64_t round = rounds;
      do {
        const auto low = hn::LoadU(d, weights);
        const auto high = kWide ? hn::LoadU(d, weights + 2 * kLanes) : low;
#pragma GCC unroll 4
        for (int r = 0; r < kFilterRows; ++r) {
          sums[r].Add(hn::BitCast(d, windows.Taps(rows.sources[r])), low, high);
        }
        windows.Advance(2);
        weights += (kWide ? 4 : 2) * kLanes;
      } while (--round > 0);
      for (int r = 0; r < kFilterRows; ++r) half[r] = sums[r].ShiftedRight(shift);
      if constexpr (!kSharesWindows) offsets += kBlocks;
      shuffle += kLanes;
    }
    if constexpr (kSharesWindows) offsets += 2 * kBlocks;
#pragma GCC unroll 4
    for (int r = 0; r < kFilterRows; ++r) {
      auto values = hn::ReorderDemote2To(d, halves[0][r], halves[1][r]);
      if constexpr (kKind != FilterKind::kOnePair) values = hn::Clamp(values, lowest, highest);
      hn::StoreU(values, d, As<int16_t>(rows.filtered[r] + step * kVectorBytes));
    }
  }
}

inline void FilterFloats(const FilterPlan& plan, FilterRows rows, int64_t step, int64_t end) {
  constexpr int64_t kLanes = kBlocks * kGroupSlots;
  const hn::ScalableTag<float> d;
  const int64_t rounds = plan.rounds;
  const auto* weights = &plan.weights[plan.WeightsOf(step * 2 * kBlocks)].first;

  for (int64_t v = 2 * step; v < 2 * end; ++v) {
    Windows<false> windows(&plan.windows[v * kBlocks], &plan.shuffles[v * kLanes],
                           plan.pixel_stride);
    if (v % 2 == 0) Prefetch(rows, &plan.windows[v * kBlocks]);
    hn::Vec<decltype(d)> sums[kFilterRows];
    for (auto& sum : sums) sum = hn::Zero(d);
    for (int64_t round = 0; round < rounds; ++round, weights += 2 * kLanes) {
      const auto weight = hn::BitCast(d, hn::LoadU(Int16s(), weights));
#pragma GCC unroll 4
      for (int r = 0; r < kFilterRows; ++r) {
        const auto pixels = hn::ConvertTo(d, hn::BitCast(Int32s(), windows.Taps(rows.sources[r])));
        sums[r] = hn::Add(sums[r], hn::Mul(pixels, weight));  // OpenCV rounds twice.
      }
      windows.Advance(1);
    }
    for (int r = 0; r < kFilterRows; ++r) {
      hn::StoreU(sums[r], d, As<float>(rows.filtered[r] + v * kVectorBytes));
    }
  }
}

inline RowFilter::Loop FilterLoopFor(const FilterPlan& plan) {
  using enum FilterPlan::Kind;
  if (plan.kind == kFloats) return FilterFloats;
  if (plan.kind == kWidePairs) {
    return plan.is_split ? FilterPairs<kWidePairs, true> : FilterPairs<kWidePairs, false>;
  }
  if (plan.is_split) return FilterPairs<kPairs, true>;
  if (plan.shares_windows) return FilterPairs<kOnePair, false, true>;
  return plan.kind == kOnePair ? FilterPairs<kOnePair, false> : FilterPairs<kPairs, false>;
}

#else

inline RowFilter::Loop FilterLoopFor(const FilterPlan& /*plan*/) { return nullptr; }

#endif

}  // namespace pten::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
