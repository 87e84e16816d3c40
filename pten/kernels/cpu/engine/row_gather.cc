#include "pten/kernels/cpu/engine/row_gather.h"

#include <algorithm>

#define HWY_TARGET_INCLUDE "pten/kernels/cpu/engine/row_gather-inl.h"
#include "pten/backends/cpu/simd.h"
#include HWY_TARGET_INCLUDE

#include <hwy/cache_control.h>

namespace pten::cpu {
namespace {

// Planning a row costs about as much as gathering this many with plain moves.
constexpr int64_t kRowsPerPlan = 8;

// Streaming stores must be aligned, and pay only when they fill whole lines.
bool StoresWholeLines(const GatherPlan& plan, int64_t vector_bytes) {
  if (plan.step_count == 0) return plan.unit % kCacheLine == 0;
  return plan.step_units * plan.unit == SizesOf(plan.shuffle, vector_bytes).store &&
         plan.row_bytes() % kCacheLine == 0;
}

}  // namespace

RowGather::RowGather(const CPUContext& ctx, Offsets offsets, int64_t unit, int64_t rows,
                     bool may_stream) {
  const SimdTarget target = ctx.simd_target();
  const int64_t vector_bytes = PT_FOR_TARGET(target, NativeVectorBytes)();
  plan_ = PlanGather(ctx, offsets, unit, rows > kRowsPerPlan ? vector_bytes : 0);
  streams_ = may_stream && StoresWholeLines(plan_, vector_bytes);
  loops_ = PT_FOR_TARGET(target, LoopsFor)(plan_, streams_);
}

void RowGather::operator()(const RowList& rows, const std::byte* input_end, std::byte* out) const {
  const Offsets offsets = rows.offsets;
  if (plan_.step_count == 0) return loops_.rows(plan_, rows.base, offsets, out);

  // The last rows lack room to write, and those at the end of the input may lack room to read.
  size_t writable = offsets.size();
  for (int64_t lack = plan_.overhang; lack > 0 && writable > 0; lack -= row_bytes()) --writable;
  const int64_t highest_readable = input_end - rows.base - plan_.read_end;

  for (size_t first = 0; first < offsets.size();) {
    size_t end = rows.highest <= highest_readable ? std::max(first, writable) : first;
    while (end < writable && offsets[end] <= highest_readable) ++end;
    if (end > first) {
      loops_.rows(plan_, rows.base, offsets.subspan(first, end - first), out);
    } else {
      const std::byte* row = rows.base + offsets[end++];
      if (plan_.inner_steps > 0) loops_.inner_steps(plan_, row, out);
      loops_.units(plan_, plan_.inner_steps * plan_.step_units, row, out);
    }
    out += static_cast<int64_t>(end - first) * row_bytes();
    first = end;
  }
}

void RowGather::Finish() const {
  if (streams_) hwy::FlushStream();
}

}  // namespace pten::cpu
