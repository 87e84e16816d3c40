// The inner loops of gather, for indices in no particular order.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "pten/backends/cpu/simd_target.h"
#include "pten/kernels/cpu/engine/indices.h"
#include "pten/kernels/cpu/engine/tiles.h"

namespace pten::cpu {

// A row of units that indices pick from. Sizes are in bytes.
struct UnitRow {
  const std::byte* data;
  int64_t stride;
  int64_t unit;
};

// Copies the units at the indices [begin, end) to `out`, without gaps.
using GatherAlong = void (*)(UnitRow row, Indices indices, int64_t begin, int64_t end,
                             std::byte* out);

// `may_stream` allows stores that bypass the cache, and promises that `out` begins on a cache line.
// Each call then ends with a fence.
GatherAlong GatherAlongFor(SimdTarget target, int64_t unit, bool may_stream);

// The size of an entry in a table of interleaved rows.
inline constexpr int64_t kEntryBytes = 16;

// Gathers scattered elements from several rows at once.
//
// One element at a time costs two loads and a store each. But if the rows are interleaved first,
// one 16-byte load fetches a position from all of them, and a transposition in registers turns a
// few such loads into a vector for each row.
//
// out[row][j] is element `row` of the entry at `offsets[j]` bytes into `table`, for each of `rows`.
using GatherAcross = void (*)(const std::byte* table, std::span<const uint32_t> offsets, Patch out,
                              int64_t rows);

// Null unless `element_size` is 1, 2, 4 or 8.
GatherAcross GatherAcrossFor(SimdTarget target, int64_t element_size);

}  // namespace pten::cpu
