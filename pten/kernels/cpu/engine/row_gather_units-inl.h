// The loops of RowGather that move units as they are, and what they share with those that shuffle.
#include <algorithm>
#include <bit>

#include "pten/kernels/cpu/engine/bytes-inl.h"
#include "pten/kernels/cpu/engine/row_gather.h"

HWY_BEFORE_NAMESPACE();
namespace pten::cpu::HWY_NAMESPACE {

// Into kCopies adjacent rows.
template <int kCopies, bool kStreams, class D>
HWY_INLINE void Put(hn::Vec<D> vector, D d, std::byte* to, int64_t row_bytes) {
  for (int copy = 0; copy < kCopies; ++copy) {
    auto* lanes = As<hn::TFromD<D>>(to + copy * row_bytes);
    kStreams ? hn::Stream(vector, d, lanes) : hn::StoreU(vector, d, lanes);
  }
}

// Calls `loop.Row<2>` for each row that comes twice, and `loop.Row<1>` for the others.
template <class Loop>
HWY_INLINE void ForEachRow(const Loop& loop, const std::byte* base, Offsets offsets,
                           int64_t row_bytes, std::byte* out) {
  const int64_t* row = offsets.data();
  const int64_t* const last = row + offsets.size() - 1;
  while (row <= last) {
    for (; row < last && row[0] == row[1]; row += 2, out += 2 * row_bytes) {
      loop.template Row<2>(base + *row, out);
    }
    if (row > last) break;
    if (row < last) loop.Prefetch(base + row[1]);
    loop.template Row<1>(base + *row++, out);
    out += row_bytes;
  }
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

// Narrow units take several overlapping stores to a line, so a repeated row is copied instead.
inline void CopyNarrowUnits(const GatherPlan& plan, const std::byte* base, Offsets offsets,
                            std::byte* out) {
  const int64_t row_bytes = plan.row_bytes();
  const std::byte* previous = nullptr;
  for (const int64_t offset : offsets) {
    const std::byte* row = base + offset;
    if (row != previous) {
      GatherUnits(plan, 0, row, out);
    } else if (row_bytes < 8 * kVectorBytes) {
      MoveRun(out - row_bytes, out, row_bytes);
    } else {
      const int64_t head = -std::bit_cast<int64_t>(out) & (kVectorBytes - 1);
      Move<kVectorBytes>(out - row_bytes, out);
      MoveRun(out - row_bytes + head, out + head, row_bytes - head);
    }
    previous = row;
    out += row_bytes;
  }
}

// Units of a vector or more.
template <bool kStreams>
struct WideUnits {
  HWY_INLINE void Prefetch(const std::byte* /*row*/) const {}

  template <int kCopies>
  HWY_INLINE void Row(const std::byte* row, std::byte* out) const {
    const hn::ScalableTag<uint8_t> d;
    const int64_t last = unit - kVectorBytes;
    for (const int64_t offset : offsets) {
      const auto* from = As<uint8_t>(row + offset);
      for (int64_t i = 0; i < last; i += kVectorBytes) {
        Put<kCopies, kStreams>(hn::LoadU(d, from + i), d, out + i, row_bytes);
      }
      Put<kCopies, kStreams>(hn::LoadU(d, from + last), d, out + last, row_bytes);
      out += unit;
    }
  }

  Offsets offsets;
  int64_t unit;
  int64_t row_bytes;
};

template <bool kStreams>
void CopyWideUnits(const GatherPlan& plan, const std::byte* base, Offsets offsets, std::byte* out) {
  const WideUnits<kStreams> units = {plan.offsets, plan.unit, plan.row_bytes()};
  ForEachRow(units, base, offsets, units.row_bytes, out);
}

}  // namespace pten::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
