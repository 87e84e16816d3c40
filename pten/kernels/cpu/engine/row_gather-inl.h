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
#pragma GCC unroll 2
    for (int64_t i = 0; i < count; ++i, out += step_bytes_) {
      const auto vector =
          kRepeats ? Lanes::Apply(row + first_window_ + i * window_stride_, first_pattern_)
                   : Lanes::Apply(row + windows_[i],
                                  Lanes::Pattern(patterns_ + i * Lanes::kShuffle.vector_bytes));
      for (int copy = 0; copy < kCopies; ++copy) {
        Put<kStreams>(vector, typename Lanes::D(), out + copy * row_bytes_);
      }
    }
  }

 private:
  using Lanes = Shuffler<kLaneBytes>;

  decltype(Lanes::Pattern(nullptr)) first_pattern_;
  const int32_t* windows_;
  const uint8_t* patterns_;
  int64_t first_window_;
  int64_t window_stride_;
  int64_t step_bytes_;
  int64_t row_bytes_;
};

template <int64_t kLaneBytes, bool kRepeats, bool kStreams>
void ShuffleRows(const GatherPlan& plan, RowGather::Rows rows, Readable readable, std::byte* out) {
  constexpr int64_t kStoreBytes = Shuffler<kLaneBytes>::kShuffle.vector_bytes;
  const Steps<kLaneBytes, kRepeats, kStreams> steps(plan);
  const int64_t count = plan.step_count;
  const int64_t row_bytes = plan.row_bytes();
  const bool overhangs = plan.write_end > row_bytes;

  // The rows that all the steps can run on: those this far into `readable`, up to this index.
  const int64_t lowest = -plan.read_begin;
  const int64_t highest = std::ssize(readable) - plan.read_end;
  const int64_t roomy_rows = std::ssize(rows) - (plan.write_end - 1) / row_bytes;
  const int64_t pairable_rows = row_bytes >= kStoreBytes ? roomy_rows - 1 : 0;

  for (int64_t i = 0; i < std::ssize(rows); ++i, out += row_bytes) {
    const std::byte* row = rows[static_cast<size_t>(i)];
    const int64_t position = row - readable.data();
    if (HWY_UNLIKELY(position < lowest || position > highest || i >= roomy_rows)) {
      steps.template Run<1>(plan.inner_steps, row, out);
      GatherUnits(plan, plan.inner_steps * plan.step_units, row, out);
    } else if (i < pairable_rows && rows[static_cast<size_t>(i) + 1] == row) {
      // Loads and shuffles limit the speed, so a repeated row shares them.
      steps.template Run<2>(count, row, out);
      if (overhangs) Move<kStoreBytes>(out, out + row_bytes);  // The first copy ran over these.
      ++i;
      out += row_bytes;
    } else {
      steps.template Run<1>(count, row, out);
    }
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
