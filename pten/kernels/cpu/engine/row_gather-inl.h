// The loops of RowGather that shuffle.
#include <algorithm>
#include <utility>

#include "pten/kernels/cpu/engine/row_gather_units-inl.h"
#include "pten/kernels/cpu/engine/streaming-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pten::cpu::HWY_NAMESPACE {

inline int64_t NativeVectorBytes() { return kHasVectors ? kVectorBytes : 0; }

template <Shuffle>
struct Shuffler;

template <>
struct Shuffler<Shuffle::kBytes> {
  using D = hn::CappedTag<uint8_t, 32>;

  explicit HWY_INLINE Shuffler(const uint8_t* pattern) : bytes(hn::LoadU(D(), pattern)) {}
  HWY_INLINE auto operator()(const std::byte* window) const {
    return hn::TableLookupBytes(hn::LoadDup128(D(), As<uint8_t>(window)), bytes);
  }

  hn::Vec<D> bytes;
};

template <>
struct Shuffler<Shuffle::kWords> {
  using D = hn::ScalableTag<uint32_t>;

  explicit HWY_INLINE Shuffler(const uint8_t* pattern)
      : words(hn::SetTableIndices(D(), reinterpret_cast<const uint32_t*>(pattern))) {}
  HWY_INLINE auto operator()(const std::byte* window) const {
    return hn::TableLookupLanes(hn::LoadU(D(), As<uint32_t>(window)), words);
  }

  decltype(hn::SetTableIndices(D(), std::declval<const uint32_t*>())) words;
};

template <>
struct Shuffler<Shuffle::kWordsThenBytes> {
  using D = hn::ScalableTag<uint8_t>;

  explicit HWY_INLINE Shuffler(const uint8_t* pattern)
      : bytes(hn::LoadU(D(), pattern)), words(pattern + kVectorBytes) {}
  HWY_INLINE auto operator()(const std::byte* window) const {
    return hn::TableLookupBytes(hn::BitCast(D(), words(window)), bytes);
  }

  hn::Vec<D> bytes;
  Shuffler<Shuffle::kWords> words;
};

// A copy of what the steps need, since a store through std::byte could change the plan as far as
// the compiler knows.
template <Shuffle kShuffle, bool kRepeats, bool kStreams>
class LongRow {
 public:
  explicit HWY_INLINE LongRow(const GatherPlan& plan)
      : first_(plan.patterns.data()),
        last_(plan.patterns.last(kSizes.pattern).data()),
        windows_(plan.windows.data()),
        patterns_(plan.patterns.data()),
        first_window_(plan.windows.front()),
        last_window_(plan.windows.back()),
        window_stride_(plan.window_stride),
        step_bytes_(plan.step_units * plan.unit),
        last_step_byte_(plan.last_step_unit * plan.unit),
        steps_before_last_(plan.step_count - 1),
        row_bytes_(plan.row_bytes()),
        first_copy_spills_(plan.overhang > 0 && plan.step_count > 1),
        prefetch_begin_(plan.read_begin),
        prefetch_end_(plan.read_begin + PrefetchBytes(plan)) {}

  HWY_INLINE void Prefetch(const std::byte* row) const {
    for (int64_t i = prefetch_begin_; i < prefetch_end_; i += kCacheLine) {
      __builtin_prefetch(row + i);
    }
  }

  template <int kCopies>
  HWY_INLINE void Row(const std::byte* row, std::byte* out) const {
    Leading<kCopies>(steps_before_last_, row, out);
    Put<kCopies, kStreams>(last_(row + last_window_), D(), out + last_step_byte_, row_bytes_);
    if (kCopies == 2 && first_copy_spills_) [[unlikely]] {
      MoveRun<kSizes.store>(out, out + row_bytes_, std::min(kSizes.store, row_bytes_));
    }
  }

  // The first `count` steps, which do not include the last.
  template <int kCopies>
  HWY_INLINE void Leading(int64_t count, const std::byte* row, std::byte* out) const {
    int64_t i = 0;
    // With one store to a step, the loop's own instructions would set the pace.
    for (; kCopies == 1 && i + 4 <= count; i += 4) {
      for (int64_t k = 0; k < 4; ++k, out += step_bytes_) Step<kCopies>(i + k, row, out);
    }
    for (; i < count; ++i, out += step_bytes_) Step<kCopies>(i, row, out);
  }

 private:
  using D = typename Shuffler<kShuffle>::D;
  static constexpr ShuffleSizes kSizes = SizesOf(kShuffle, kVectorBytes);

  // A shrinking resize skips rows, and the hardware is slow to notice each new one.
  static int64_t PrefetchBytes(const GatherPlan& plan) {
    const int64_t span = plan.read_end - plan.read_begin;
    return span > plan.row_bytes() + kSizes.window ? std::min<int64_t>(span, 2048) : 0;
  }

  template <int kCopies>
  HWY_INLINE void Step(int64_t i, const std::byte* row, std::byte* out) const {
    const auto vector = kRepeats
                            ? first_(row + first_window_ + i * window_stride_)
                            : Shuffler<kShuffle>(patterns_ + i * kSizes.pattern)(row + windows_[i]);
    Put<kCopies, kStreams>(vector, D(), out, row_bytes_);
  }

  Shuffler<kShuffle> first_;
  Shuffler<kShuffle> last_;
  const int64_t* windows_;
  const uint8_t* patterns_;
  int64_t first_window_;
  int64_t last_window_;
  int64_t window_stride_;
  int64_t step_bytes_;
  int64_t last_step_byte_;
  int64_t steps_before_last_;
  int64_t row_bytes_;
  bool first_copy_spills_;
  int64_t prefetch_begin_;
  int64_t prefetch_end_;
};

template <class Row>
void ShuffleLongRows(const GatherPlan& plan, const std::byte* base, Offsets offsets,
                     std::byte* out) {
  ForEachRow(Row(plan), base, offsets, plan.row_bytes(), out);
}

template <class Row>
void ShuffleInnerSteps(const GatherPlan& plan, const std::byte* row, std::byte* out) {
  Row(plan).template Leading<1>(plan.inner_steps, row, out);
}

// A row of a few whole vectors stays in registers, as do its patterns. Each copy is then stored in
// order of address, in which unaligned stores cost the least.
template <Shuffle kShuffle, size_t... kSteps>
HWY_INLINE void ShuffleInRegisters(const GatherPlan& plan, const std::byte* base, Offsets offsets,
                                   std::byte* out, std::index_sequence<kSteps...>) {
  constexpr ShuffleSizes kSizes = SizesOf(kShuffle, kVectorBytes);
  constexpr size_t kLast = sizeof...(kSteps) - 1;
  const typename Shuffler<kShuffle>::D d;
  const Shuffler<kShuffle> shufflers[] = {
      Shuffler<kShuffle>(&plan.patterns[kSteps * kSizes.pattern])...};
  const int64_t windows[] = {plan.windows[kSteps]...};
  const int64_t starts[] = {kSteps < kLast ? int64_t{kSteps} * kSizes.store
                                           : plan.last_step_unit * plan.unit...};
  const int64_t row_bytes = plan.row_bytes();
  for (auto row = offsets.begin(); row != offsets.end();) {
    const int64_t offset = *row;
    const hn::Vec<decltype(d)> vectors[] = {shufflers[kSteps](base + offset + windows[kSteps])...};
    do {
      (Put<1, false>(vectors[kSteps], d, out + starts[kSteps], 0), ...);
      out += row_bytes;
      ++row;
    } while (row != offsets.end() && *row == offset);
  }
}

template <Shuffle kShuffle, size_t kCount>
void ShuffleShortRows(const GatherPlan& plan, const std::byte* base, Offsets offsets,
                      std::byte* out) {
  ShuffleInRegisters<kShuffle>(plan, base, offsets, out, std::make_index_sequence<kCount>());
}

template <Shuffle kShuffle, size_t kCount = kShortRowSteps>
RowLoops::Rows ShortLoop(int64_t steps) {
  if constexpr (kCount > 1) {
    if (steps < int64_t{kCount}) return ShortLoop<kShuffle, kCount - 1>(steps);
  }
  return ShuffleShortRows<kShuffle, kCount>;
}

template <Shuffle kShuffle, bool kRepeats>
RowLoops LongLoops(bool streams) {
  using Row = LongRow<kShuffle, kRepeats, false>;
  return {
      .rows = streams ? ShuffleLongRows<LongRow<kShuffle, kRepeats, true>> : ShuffleLongRows<Row>,
      .inner_steps = ShuffleInnerSteps<Row>,
      .units = GatherUnits};
}

template <Shuffle kShuffle>
RowLoops ShuffleLoops(const GatherPlan& plan, bool streams) {
  if (plan.repeats) return LongLoops<kShuffle, true>(streams);
  RowLoops loops = LongLoops<kShuffle, false>(streams);
  const bool is_whole = plan.step_units * plan.unit == SizesOf(kShuffle, kVectorBytes).store;
  if (!streams && plan.step_count <= (is_whole ? kShortRowSteps : 1)) {
    loops.rows = ShortLoop<kShuffle>(plan.step_count);
  }
  return loops;
}

inline RowLoops LoopsFor(const GatherPlan& plan, bool streams) {
  if constexpr (kHasVectors) {
    if (plan.step_count > 0) {
      if (plan.shuffle == Shuffle::kBytes) return ShuffleLoops<Shuffle::kBytes>(plan, streams);
      if (plan.shuffle == Shuffle::kWords) return ShuffleLoops<Shuffle::kWords>(plan, streams);
      return ShuffleLoops<Shuffle::kWordsThenBytes>(plan, streams);
    }
    if (plan.unit % kVectorBytes == 0 || plan.unit >= 4 * kCacheLine) {
      return {.rows = streams ? CopyWideUnits<true> : CopyWideUnits<false>};
    }
  }
  return {.rows = CopyNarrowUnits};
}

}  // namespace pten::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
