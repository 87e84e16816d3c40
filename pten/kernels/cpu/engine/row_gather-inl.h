#include <algorithm>

#include "pten/kernels/cpu/engine/bytes-inl.h"
#include "pten/kernels/cpu/engine/row_gather.h"

HWY_BEFORE_NAMESPACE();
namespace pten::cpu::HWY_NAMESPACE {

// Bytes move only within 16, so both halves of a vector see one window. Words move anywhere.
inline RowGather::Shuffle ShuffleFor(bool whole_words) {
  if (!kHasVectors) return {};
  if (whole_words && kVectorBytes > 16) return {4, kVectorBytes, kVectorBytes};
  return {1, 16, std::min<int64_t>(kVectorBytes, 32)};
}

template <int64_t kLaneBytes>
HWY_INLINE void RunSteps([[maybe_unused]] const RowGather::Step* HWY_RESTRICT steps,
                         [[maybe_unused]] const uint8_t* HWY_RESTRICT patterns,
                         [[maybe_unused]] size_t count, [[maybe_unused]] const std::byte* row,
                         [[maybe_unused]] std::byte* out) {
#if HWY_TARGET != HWY_SCALAR
#pragma GCC unroll 2
  for (size_t i = 0; i < count; ++i) {
    if constexpr (kLaneBytes == 4) {
      const hn::ScalableTag<uint32_t> d;
      const auto pattern =
          hn::SetTableIndices(d, reinterpret_cast<const uint32_t*>(patterns) + i * hn::Lanes(d));
      const auto window = hn::LoadU(d, As<uint32_t>(row + steps[i].from));
      hn::StoreU(hn::TableLookupLanes(window, pattern), d, As<uint32_t>(out + steps[i].to));
    } else {
      const hn::CappedTag<uint8_t, 32> d;
      const auto pattern = hn::LoadU(d, patterns + i * hn::Lanes(d));
      const auto window = hn::LoadDup128(d, As<uint8_t>(row + steps[i].from));
      hn::StoreU(hn::TableLookupBytes(window, pattern), d, As<uint8_t>(out + steps[i].to));
    }
  }
#endif
}

template <int64_t kUnit>
HWY_INLINE void MoveUnits(const int64_t* HWY_RESTRICT offsets, size_t first, size_t end,
                          const std::byte* row, std::byte* out) {
#pragma GCC unroll 4
  for (size_t j = first; j < end; ++j) Move<kUnit>(row + offsets[j], out + j * kUnit);
}

inline void GatherUnits(const RowGather::Plan& plan, size_t first, const std::byte* row,
                        std::byte* out) {
  const int64_t* offsets = plan.offsets.data();
  const size_t end = plan.offsets.size();
  const int64_t unit = plan.unit;
  if (unit == 1) return MoveUnits<1>(offsets, first, end, row, out);
  if (unit == 2) return MoveUnits<2>(offsets, first, end, row, out);
  if (unit == 4) return MoveUnits<4>(offsets, first, end, row, out);
  if (unit == 8) return MoveUnits<8>(offsets, first, end, row, out);
  if (unit == 16) return MoveUnits<16>(offsets, first, end, row, out);
  for (size_t j = first; j < end; ++j) {
    MoveRun(row + offsets[j], out + static_cast<int64_t>(j) * unit, unit);
  }
}

// With kLaneBytes 0, the plan has no steps.
template <int64_t kLaneBytes>
void GatherRows(const RowGather::Plan& plan, std::span<const std::byte* const> rows,
                const std::byte* readable_end, std::byte* out) {
  // Locals, because a store through std::byte could change the plan as far as the compiler knows.
  const RowGather::Step* steps = plan.steps.data();
  const uint8_t* patterns = plan.patterns.data();
  const size_t all_steps = plan.steps.size();
  const int64_t read_end = plan.read_end;
  const int64_t write_end = plan.write_end;
  const int64_t row_bytes = std::ssize(plan.offsets) * plan.unit;

  const std::byte* const out_end = out + std::ssize(rows) * row_bytes;
  const std::byte* previous = nullptr;
  for (const std::byte* row : rows) {
    if constexpr (kLaneBytes == 0) {
      row == previous ? MoveRun(out - row_bytes, out, row_bytes) : GatherUnits(plan, 0, row, out);
      previous = row;
    } else if (HWY_LIKELY(readable_end - row >= read_end && out_end - out >= write_end)) {
      RunSteps<kLaneBytes>(steps, patterns, all_steps, row, out);
    } else {
      RunSteps<kLaneBytes>(steps, patterns, plan.inner_steps, row, out);
      GatherUnits(plan, plan.inner_units, row, out);
    }
    out += row_bytes;
  }
}

inline void StreamBytes(const std::byte* from, std::byte* to, int64_t bytes) {
  constexpr int64_t kLine = 64;
  const auto to_line = static_cast<int64_t>(-reinterpret_cast<uintptr_t>(to) % kLine);
  int64_t i = kHasVectors ? std::min(bytes, to_line) : 0;
  std::memcpy(to, from, static_cast<size_t>(i));
  const hn::ScalableTag<uint32_t> d;
  for (; kHasVectors && i + kLine <= bytes; i += kLine) {
    for (int64_t part = i; part < i + kLine; part += kVectorBytes) {
      hn::Stream(hn::LoadU(d, As<uint32_t>(from + part)), d, As<uint32_t>(to + part));
    }
  }
  std::memcpy(to + i, from + i, static_cast<size_t>(bytes - i));
}

}  // namespace pten::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
