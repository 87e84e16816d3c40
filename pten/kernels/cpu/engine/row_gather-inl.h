// The inner loops of RowGather.
#include <algorithm>

#include "pten/kernels/cpu/engine/bytes-inl.h"
#include "pten/kernels/cpu/engine/row_gather.h"

HWY_BEFORE_NAMESPACE();
namespace pten::cpu::HWY_NAMESPACE {

using Readable = std::span<const std::byte>;

template <bool kStreams, class D>
HWY_INLINE void Put(hn::Vec<D> vector, D d, std::byte* to) {
  kStreams ? hn::Stream(vector, d, As<hn::TFromD<D>>(to))
           : hn::StoreU(vector, d, As<hn::TFromD<D>>(to));
}

template <int64_t kUnit>
HWY_INLINE void MoveUnits(const int64_t* HWY_RESTRICT offsets, int64_t first, int64_t end,
                          const std::byte* row, std::byte* out) {
#pragma GCC unroll 4
  for (int64_t j = first; j < end; ++j) Move<kUnit>(row + offsets[j], out + j * kUnit);
}

// The units from `first` on, one by one.
inline void GatherUnits(const GatherPlan& plan, int64_t first, const std::byte* row,
                        std::byte* out) {
  const int64_t* offsets = plan.offsets.data();
  const int64_t end = std::ssize(plan.offsets);
  const int64_t unit = plan.unit;
  if (unit == 1) return MoveUnits<1>(offsets, first, end, row, out);
  if (unit == 2) return MoveUnits<2>(offsets, first, end, row, out);
  if (unit == 4) return MoveUnits<4>(offsets, first, end, row, out);
  if (unit == 8) return MoveUnits<8>(offsets, first, end, row, out);
  if (unit == 16) return MoveUnits<16>(offsets, first, end, row, out);
  for (int64_t j = first; j < end; ++j) MoveRun(row + offsets[j], out + j * unit, unit);
}

inline void CopyUnits(const GatherPlan& plan, RowGather::Rows rows, Readable /*readable*/,
                      std::byte* out) {
  const int64_t row_bytes = plan.row_bytes();
  const std::byte* previous = nullptr;
  for (const std::byte* row : rows) {
    row == previous ? MoveRun(out - row_bytes, out, row_bytes) : GatherUnits(plan, 0, row, out);
    // Large units are quicker to gather again, as the input is the smaller to keep in the cache.
    if (plan.unit < kCacheLine) previous = row;
    out += row_bytes;
  }
}

inline void StreamUnits(const GatherPlan& plan, RowGather::Rows rows, Readable /*readable*/,
                        std::byte* out) {
  const hn::ScalableTag<uint8_t> d;
  const int64_t unit = plan.unit;
  for (const std::byte* row : rows) {
    for (const int64_t offset : plan.offsets) {
#pragma GCC unroll 2
      for (int64_t i = 0; i < unit; i += kVectorBytes) {
        Put<true>(hn::LoadU(d, As<uint8_t>(row + offset + i)), d, out + i);
      }
      out += unit;
    }
  }
}

template <int64_t kLaneBytes>
struct Shuffler;

// Both halves of a vector see the same window.
template <>
struct Shuffler<1> {
  using D = hn::CappedTag<uint8_t, 32>;
  static constexpr Shuffle kShuffle = {1, 16, std::min<int64_t>(kVectorBytes, 32)};

  static HWY_INLINE auto Pattern(const uint8_t* indices) { return hn::LoadU(D(), indices); }
  static HWY_INLINE auto Apply(const std::byte* window, auto pattern) {
    return hn::TableLookupBytes(hn::LoadDup128(D(), As<uint8_t>(window)), pattern);
  }
};

template <>
struct Shuffler<4> {
  using D = hn::ScalableTag<uint32_t>;
  static constexpr Shuffle kShuffle = {4, kVectorBytes, kVectorBytes};

  static HWY_INLINE auto Pattern(const uint8_t* indices) {
    return hn::SetTableIndices(D(), reinterpret_cast<const uint32_t*>(indices));
  }
  static HWY_INLINE auto Apply(const std::byte* window, auto pattern) {
    return hn::TableLookupLanes(hn::LoadU(D(), As<uint32_t>(window)), pattern);
  }
};

template <int64_t kLaneBytes>
Shuffle ShuffleOf() {
  return kHasVectors ? Shuffler<kLaneBytes>::kShuffle : Shuffle();
}

// A copy of what the steps need, since a store through std::byte could change the plan as far as
// the compiler knows.
template <int64_t kLaneBytes, bool kRepeats, bool kStreams>
class Steps {
 public:
  explicit HWY_INLINE Steps(const GatherPlan& plan)
      : first_pattern_(Lanes::Pattern(plan.patterns.data())),
        windows_(plan.windows.data()),
        patterns_(plan.patterns.data()),
        first_window_(plan.windows[0]),
        window_stride_(plan.window_stride),
        step_bytes_(plan.step_units * plan.unit),
        row_bytes_(plan.row_bytes()) {}

  // The first `count` steps of `row`, into kCopies adjacent rows of output.
  template <int kCopies>
  HWY_INLINE void Run(int64_t count, const std::byte* row, std::byte* out) const {
    int64_t i = 0;
    // With one store to a step, the loop's own instructions would set the pace.
    for (; kCopies == 1 && i + 4 <= count; i += 4) {
      for (int64_t k = 0; k < 4; ++k, out += step_bytes_) Step<kCopies>(i + k, row, out);
    }
    for (; i < count; ++i, out += step_bytes_) Step<kCopies>(i, row, out);
  }

 private:
  using Lanes = Shuffler<kLaneBytes>;

  template <int kCopies>
  HWY_INLINE void Step(int64_t i, const std::byte* row, std::byte* out) const {
    const auto vector =
        kRepeats ? Lanes::Apply(row + first_window_ + i * window_stride_, first_pattern_)
                 : Lanes::Apply(row + windows_[i],
                                Lanes::Pattern(patterns_ + i * Lanes::kShuffle.vector_bytes));
    for (int copy = 0; copy < kCopies; ++copy) {
      Put<kStreams>(vector, typename Lanes::D(), out + copy * row_bytes_);
    }
  }

  decltype(Lanes::Pattern(nullptr)) first_pattern_;
  const int32_t* windows_;
  const uint8_t* patterns_;
  int64_t first_window_;
  int64_t window_stride_;
  int64_t step_bytes_;
  int64_t row_bytes_;
};

// For rows that all the steps have room for. Rows can be as short as a few vectors, so this loop
// checks nothing else.
template <int64_t kLaneBytes, bool kRepeats, bool kStreams>
HWY_NOINLINE void ShuffleRoomyRows(const GatherPlan& plan, RowGather::Rows rows, std::byte* out) {
  constexpr int64_t kStoreBytes = Shuffler<kLaneBytes>::kShuffle.vector_bytes;
  const Steps<kLaneBytes, kRepeats, kStreams> steps(plan);
  const int64_t count = plan.step_count;
  const int64_t row_bytes = plan.row_bytes();
  const bool overhangs = plan.write_end > row_bytes;
  const auto* row = rows.data();
  const auto* const end = row + rows.size();
  const auto* const pairs_end = row_bytes >= kStoreBytes ? end - 1 : row;
  while (row < end) {
    // Loads and shuffles limit the speed, so a repeated row shares them.
    while (row < pairs_end && row[0] == row[1]) {
      steps.template Run<2>(count, *row, out);
      if (overhangs) Move<kStoreBytes>(out, out + row_bytes);  // The first copy ran over these.
      row += 2;
      out += 2 * row_bytes;
    }
    if (row == end) break;
    steps.template Run<1>(count, *row++, out);
    out += row_bytes;
  }
}

template <int64_t kLaneBytes, bool kRepeats, bool kStreams>
void ShuffleRows(const GatherPlan& plan, RowGather::Rows rows, Readable readable, std::byte* out) {
  const int64_t row_bytes = plan.row_bytes();
  // Negative if the steps would read outside `readable`.
  const auto slack = [&](const std::byte* row) {
    const int64_t position = row - readable.data();
    return (position + plan.read_begin) | (std::ssize(readable) - plan.read_end - position);
  };

  // The last rows lack room to write, and those at either end of the input may lack room to read.
  const auto overrun_rows = static_cast<size_t>((plan.write_end - 1) / row_bytes);
  const size_t writable = rows.size() - std::min(rows.size(), overrun_rows);
  int64_t any_slack = 0;
  for (const std::byte* row : rows) any_slack |= slack(row);

  for (size_t first = 0; first < rows.size();) {
    size_t end = any_slack >= 0 ? std::max(first, writable) : first;
    while (end < writable && slack(rows[end]) >= 0) ++end;
    if (end > first) {
      ShuffleRoomyRows<kLaneBytes, kRepeats, kStreams>(plan, rows.subspan(first, end - first), out);
    } else {
      Steps<kLaneBytes, kRepeats, kStreams>(plan).template Run<1>(plan.inner_steps, rows[end], out);
      GatherUnits(plan, plan.inner_steps * plan.step_units, rows[end++], out);
    }
    out += static_cast<int64_t>(end - first) * row_bytes;
    first = end;
  }
}

template <bool kStreams>
RowGather::Loop LoopFor(const GatherPlan& plan) {
  if constexpr (kHasVectors) {
    if (plan.step_units == 0) return kStreams ? StreamUnits : CopyUnits;
    const bool repeats = plan.windows.size() == 1;
    if (plan.shuffle.lane_bytes == 1) {
      return repeats ? ShuffleRows<1, true, kStreams> : ShuffleRows<1, false, kStreams>;
    }
    return repeats ? ShuffleRows<4, true, kStreams> : ShuffleRows<4, false, kStreams>;
  }
  return CopyUnits;
}

}  // namespace pten::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
