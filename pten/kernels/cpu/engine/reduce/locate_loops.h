// The inner loops of locate.h.
#pragma once

#include <cstddef>
#include <cstdint>

#include "pten/backends/cpu/simd_target.h"
#include "pten/core/data_type.h"
#include "pten/kernels/cpu/engine/tiles.h"

namespace pten::cpu {

// Packed rows of terms.
struct TermRows {
  const std::byte* first;
  int64_t stride;
  Extent extent;
};

// positions[row] = the first column that is NaN, or else least when flipped. A lane counts the
// chunks of a row, so that has at most 4 KiB of 8-bit terms, or 1 MiB of others.
using RowSearcher = void (*)(TermRows rows, uint64_t flip, int64_t* positions);

// How many bytes ahead it asks for memory.
inline constexpr int64_t kSearchAhead = 2 << 10;

// For each column, its least term so far, flipped, and the step at which that came. The steps are
// signed integers as wide as the terms.
struct Leaders {
  std::byte* terms;
  std::byte* steps;
};

// Lets the rows, which are the steps from `first_step` on, challenge the leaders. Step 0 sets them.
using ColumnRacer = void (*)(TermRows rows, int64_t first_step, uint64_t flip, Leaders leaders);

// For integers, float32 and float64.
RowSearcher RowSearcherFor(SimdTarget target, DataType dtype);

// For those of at least 32 bits.
ColumnRacer ColumnRacerFor(SimdTarget target, DataType dtype);

}  // namespace pten::cpu
