// Picks the same positions out of many rows: out[j] = row[offsets[j]].
//
// Neighbouring outputs of a resize come from neighbouring inputs, so a vector of them is one load
// and one shuffle. The shuffles are planned once, for any ratio, stride and element size, and are
// replayed on every row. A row that comes twice is loaded and shuffled once.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "pten/backends/cpu/cpu_context.h"
#include "pten/kernels/cpu/engine/gather_plan.h"
#include "pten/kernels/cpu/engine/tiles.h"

namespace pten::cpu {

// Rows at `offsets` bytes from `base`, so that one table serves every plane of a tensor.
struct RowList {
  const std::byte* base;
  Offsets offsets;
  int64_t highest;  // No offset is higher.
};

// The loops that carry out a plan on one target. One without steps needs only `rows`.
struct RowLoops {
  using Rows = void (*)(const GatherPlan&, const std::byte* base, Offsets, std::byte* out);

  // For rows that all the steps have room for.
  Rows rows = nullptr;

  // For any other row: the steps that stay inside it, and then the units from `first` on.
  void (*inner_steps)(const GatherPlan&, const std::byte* row, std::byte* out) = nullptr;
  void (*units)(const GatherPlan&, int64_t first, const std::byte* row, std::byte* out) = nullptr;
};

class RowGather {
 public:
  // Output j is the `unit` bytes at `offsets[j]` bytes from a row's address. `offsets` is borrowed.
  // `rows` is about how many will be gathered, as a few do not repay the planning.
  //
  // `may_stream` allows stores that bypass the cache: see IsWorthStreaming.
  RowGather(const CPUContext& ctx, Offsets offsets, int64_t unit, int64_t rows,
            bool may_stream = false);

  int64_t row_bytes() const { return plan_.row_bytes(); }

  // Writes a row of output for each of `rows`, without gaps, from `out` on. Vector loads may pass
  // the bytes that a row needs, but not `input_end`.
  void operator()(const RowList& rows, const std::byte* input_end, std::byte* out) const;

  // For one row, which is all that may be read.
  void operator()(std::span<const std::byte> row, std::byte* out) const {
    constexpr int64_t kOnlyOffset[] = {0};
    (*this)({row.data(), kOnlyOffset, 0}, row.data() + row.size(), out);
  }

  // Each thread calls this after its last rows, so that other threads see streamed stores.
  void Finish() const;

 private:
  // It may overwrite `spare` bytes after the rows.
  void Gather(const RowLoops& loops, const RowList& rows, const std::byte* input_end,
              std::byte* out, int64_t spare = 0) const;
  void StreamThroughBuffer(const RowList& rows, const std::byte* input_end, std::byte* out) const;

  GatherPlan plan_;
  SimdTarget target_;
  bool may_stream_;
  RowLoops loops_;
  RowLoops streaming_loops_;  // Null unless they would store whole cache lines.
};

}  // namespace pten::cpu
