// The inner loops of RowFilter.
#include "pten/kernels/cpu/engine/resize_bytes/filter.h"
#include "pten/kernels/cpu/engine/resize_bytes/pairs-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pten::cpu::HWY_NAMESPACE {

inline constexpr int64_t kBlocks = kVectorBytes / kWindowBytes;
inline constexpr int64_t kFilterLanes = kBlocks * kGroupSlots;

inline int64_t BlocksInVector() { return kBlocks; }

#if HWY_TARGET != HWY_SCALAR && HWY_TARGET != HWY_EMU128

using FilterKind = FilterPlan::Kind;
using FilterLoads = FilterPlan::Loads;
using Bytes = hn::ScalableTag<uint8_t>;

// The windows of one vector after another, as they move along the taps.
template <FilterLoads kLoads>
class Windows {
 public:
  HWY_INLINE Windows(const FilterPlan& plan, int64_t vector)
      : next_offsets_((kIsNear ? plan.near_loads : plan.windows).data() + vector * kOffsets),
        next_lanes_(kIsNear ? &plan.near_lanes[vector * kFilterLanes] : nullptr),
        pixel_stride_(plan.pixel_stride) {}

  HWY_INLINE void StartVector() {
    for (int64_t i = 0; i < kOffsets; ++i) offsets_[i] = next_offsets_[i];
    if constexpr (kIsNear) lanes_ = hn::LoadU(Int32s(), next_lanes_);
  }

  HWY_INLINE void PassVectors(int64_t count) {
    next_offsets_ += count * kOffsets;
    if constexpr (kIsNear) next_lanes_ += count * kFilterLanes;
  }

  HWY_INLINE hn::Vec<Bytes> Of(const std::byte* row) const {
    if constexpr (kIsNear) {
      const auto near = hn::BitCast(Int32s(), hn::LoadU(Bytes(), As<uint8_t>(row + offsets_[0])));
      return hn::BitCast(Bytes(), hn::TableLookupLanes(near, hn::IndicesFromVec(Int32s(), lanes_)));
    } else if constexpr (kLoads == FilterLoads::kSplit) {
      return hn::InterleaveLower(Bytes(), Load(Bytes(), row, offsets_),
                                 Load(Bytes(), row + pixel_stride_, offsets_));
    } else {
      return Load(Bytes(), row, offsets_);
    }
  }

  // A row is too short for the hardware to learn its stream in time.
  HWY_INLINE void Prefetch(const FilterRows& rows) const {
    for (const std::byte* row : rows.upcoming) {
      for (int64_t i = 0; i < kOffsets; i += 2) __builtin_prefetch(row + offsets_[i]);
    }
  }

  HWY_INLINE void Advance(int64_t pixels) {
    for (int64_t& offset : offsets_) offset += pixels * pixel_stride_;
  }

 private:
  static constexpr bool kIsNear = kLoads == FilterLoads::kNear;
  static constexpr int64_t kOffsets = kIsNear ? 1 : kBlocks;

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

  hn::Vec<Int32s> lanes_ = hn::Zero(Int32s());
  int64_t offsets_[kOffsets] = {};
  const int64_t* next_offsets_;
  const int32_t* next_lanes_;
  int64_t pixel_stride_;
};

HWY_INLINE hn::Vec<Bytes> LoadShuffle(const LaneShuffle* lanes) {
  return hn::LoadU(Bytes(), reinterpret_cast<const uint8_t*>(lanes));
}

// Narrowing takes the blocks of two vectors in turn. These lanes put those of the first first.
HWY_INLINE auto LanesInOrder() {
  int32_t lanes[kFilterLanes];
  for (int32_t i = 0; i < kFilterLanes; ++i) {
    constexpr int32_t kHalf = kFilterLanes / 2;
    lanes[i] = i % kHalf / 2 * 4 + i / kHalf * 2 + i % 2;
  }
  return hn::SetTableIndices(Int32s(), lanes);
}

template <FilterKind kKind, FilterLoads kLoads, bool kSharesWindows = false>
void FilterPairs(const FilterPlan& plan, FilterRows rows, int64_t step, int64_t end) {
  constexpr bool kWide = kKind == FilterKind::kWidePairs;
  constexpr bool kHasNeighbours = kLoads == FilterLoads::kNear && !kSharesWindows;
  const Int16s d;
  // Copies, since a vector store could change the originals as far as the compiler knows.
  const int64_t rounds = kKind == FilterKind::kOnePair ? 1 : plan.rounds;
  const int shift = plan.descale.shift;
  const auto bias = hn::Set(Int32s(), plan.descale.bias);
  const auto lowest = hn::Set(d, plan.descale.lowest);
  const auto highest = hn::Set(d, plan.descale.highest);
  const auto in_order = LanesInOrder();
  Windows<kLoads> windows(plan, 2 * step);
  const LaneShuffle* shuffles = &plan.shuffles[2 * step * kFilterLanes];
  const auto* weights = &plan.weights[plan.WeightsOf(step * 2 * kBlocks)].first;

  for (; step < end; ++step) {
    hn::Vec<Int32s> halves[2][kFilterRows];
#pragma GCC unroll 2
    for (int half = 0; half < 2; ++half) {
      windows.StartVector();
      const auto shuffle = LoadShuffle(shuffles);
      if (half == 0 || kHasNeighbours) windows.Prefetch(rows);
      PairSum<kWide> sums[kFilterRows];
      for (auto& sum : sums) sum.StartFrom(bias);
      int64_t round = rounds;
      do {
        const auto low = hn::LoadU(d, weights);
        const auto high = kWide ? hn::LoadU(d, weights + 2 * kFilterLanes) : low;
#pragma GCC unroll 4
        for (int r = 0; r < kFilterRows; ++r) {
          const auto taps = hn::TableLookupBytesOr0(windows.Of(rows.sources[r]), shuffle);
          sums[r].Add(hn::BitCast(d, taps), low, high);
        }
        windows.Advance(2);
        weights += (kWide ? 4 : 2) * kFilterLanes;
      } while (--round > 0);
      for (int r = 0; r < kFilterRows; ++r) halves[half][r] = sums[r].ShiftedRight(shift);
      windows.PassVectors(kSharesWindows ? 2 * half : 1);
      shuffles += kFilterLanes;
    }
#pragma GCC unroll 4
    for (int r = 0; r < kFilterRows; ++r) {
      auto values = hn::ReorderDemote2To(d, halves[0][r], halves[1][r]);
      if constexpr (kKind != FilterKind::kOnePair) values = hn::Clamp(values, lowest, highest);
      if constexpr (kHasNeighbours) {
        values = hn::BitCast(d, hn::TableLookupLanes(hn::BitCast(Int32s(), values), in_order));
      }
      hn::StoreU(values, d, As<int16_t>(rows.filtered[r] + step * kVectorBytes));
    }
  }
}

inline void FilterFloats(const FilterPlan& plan, FilterRows rows, int64_t step, int64_t end) {
  const hn::ScalableTag<float> d;
  const int64_t rounds = plan.rounds;
  const auto* weights = &plan.weights[plan.WeightsOf(step * 2 * kBlocks)].first;

  for (int64_t v = 2 * step; v < 2 * end; ++v) {
    Windows<FilterLoads::kEach> windows(plan, v);
    windows.StartVector();
    const auto shuffle = LoadShuffle(&plan.shuffles[v * kFilterLanes]);
    if (v % 2 == 0) windows.Prefetch(rows);
    hn::Vec<decltype(d)> sums[kFilterRows];
    for (auto& sum : sums) sum = hn::Zero(d);
    for (int64_t round = 0; round < rounds; ++round, weights += 2 * kFilterLanes) {
      const auto weight = hn::BitCast(d, hn::LoadU(Int16s(), weights));
#pragma GCC unroll 4
      for (int r = 0; r < kFilterRows; ++r) {
        const auto taps = hn::TableLookupBytesOr0(windows.Of(rows.sources[r]), shuffle);
        const auto pixels = hn::ConvertTo(d, hn::BitCast(Int32s(), taps));
        sums[r] = hn::Add(sums[r], hn::Mul(pixels, weight));  // OpenCV rounds twice.
      }
      windows.Advance(1);
    }
    for (int r = 0; r < kFilterRows; ++r) {
      hn::StoreU(sums[r], d, As<float>(rows.filtered[r] + v * kVectorBytes));
    }
  }
}

template <FilterLoads kLoads>
RowFilter::Loop PairLoopFor(const FilterPlan& plan) {
  using enum FilterPlan::Kind;
  if (plan.kind == kWidePairs) return FilterPairs<kWidePairs, kLoads>;
  if constexpr (kLoads != FilterLoads::kSplit) {
    if (plan.shares_windows) return FilterPairs<kOnePair, kLoads, true>;
    if (plan.kind == kOnePair) return FilterPairs<kOnePair, kLoads>;
  }
  return FilterPairs<kPairs, kLoads>;
}

inline RowFilter::Loop FilterLoopFor(const FilterPlan& plan) {
  using enum FilterPlan::Loads;
  if (plan.kind == FilterKind::kFloats) return FilterFloats;
  if constexpr (kBlocks >= kNearBlocks) {
    if (plan.loads == kNear) return PairLoopFor<kNear>(plan);
  }
  return plan.is_split() ? PairLoopFor<kSplit>(plan) : PairLoopFor<kEach>(plan);
}

#else

inline RowFilter::Loop FilterLoopFor(const FilterPlan& /*plan*/) { return nullptr; }

#endif

}  // namespace pten::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
