#include "pten/kernels/cpu/engine/row_gather.h"

#include <algorithm>

#include "pten/kernels/cpu/engine/streaming.h"

#define HWY_TARGET_INCLUDE "pten/kernels/cpu/engine/row_gather-inl.h"
#include "pten/backends/cpu/simd.h"
#include HWY_TARGET_INCLUDE

#include <hwy/cache_control.h>

namespace pten::cpu {
namespace {

// Planning a row costs about as much as gathering this many with plain moves.
constexpr int64_t kRowsPerPlan = 8;

// Rows wait for streaming in pieces that stay in the L1 cache, unless one row is longer.
constexpr int64_t kPieceBytes = 8 << 10;
constexpr int64_t kMaxBufferedRowBytes = 32 << 10;

// Streaming stores must be aligned, and pay only when they fill whole lines.
bool StoresWholeLines(const GatherPlan& plan, int64_t vector_bytes) {
  if (plan.step_count == 0) return plan.unit % kCacheLine == 0;
  return plan.step_units * plan.unit == SizesOf(plan.shuffle, vector_bytes).store &&
         plan.row_bytes() % kCacheLine == 0;
}

}  // namespace

RowGather::RowGather(const CPUContext& ctx, Offsets offsets, int64_t unit, int64_t rows,
                     bool may_stream)
    : target_(ctx.simd_target()), may_stream_(may_stream) {
  const int64_t vector_bytes = PT_FOR_TARGET(target_, NativeVectorBytes)();
  plan_ = PlanGather(ctx, offsets, unit, rows > kRowsPerPlan ? vector_bytes : 0);
  const auto loops_for = PT_FOR_TARGET(target_, LoopsFor);
  loops_ = loops_for(plan_, /*streams=*/false);
  if (may_stream && StoresWholeLines(plan_, vector_bytes)) {
    streaming_loops_ = loops_for(plan_, /*streams=*/true);
  }
}

void RowGather::operator()(const RowList& rows, const std::byte* input_end, std::byte* out) const {
  if (streaming_loops_.rows != nullptr && BytesToCacheLine(out) == 0) {
    Gather(streaming_loops_, rows, input_end, out);
  } else if (may_stream_ && row_bytes() <= kMaxBufferedRowBytes) {
    StreamThroughBuffer(rows, input_end, out);
  } else {
    Gather(loops_, rows, input_end, out);
  }
}

// Rows of any alignment add up to whole cache lines in a buffer.
void RowGather::StreamThroughBuffer(const RowList& rows, const std::byte* input_end,
                                    std::byte* out) const {
  alignas(kCacheLine) std::byte buffer[kMaxBufferedRowBytes + kCacheLine];
  const auto stream = PT_FOR_TARGET(target_, StreamRun);
  // An even number keeps together the rows that come twice.
  const auto most = static_cast<size_t>(std::max<int64_t>(kPieceBytes / row_bytes() / 2 * 2, 1));
  for (Offsets rest = rows.offsets; !rest.empty();) {
    const RowList part = {rows.base, rest.first(std::min(most, rest.size())), rows.highest};
    const int64_t bytes = std::ssize(part.offsets) * row_bytes();
    if (!Streamer::Suits(out, bytes)) {
      Gather(loops_, part, input_end, out);
    } else {
      const bool is_repeat =
          most == 1 && rest.data() != rows.offsets.data() && rest[0] == rest.data()[-1];
      if (!is_repeat) Gather(loops_, part, input_end, buffer, kCacheLine);
      stream(buffer, out, bytes);
    }
    out += bytes;
    rest = rest.subspan(part.offsets.size());
  }
}

void RowGather::Gather(const RowLoops& loops, const RowList& rows, const std::byte* input_end,
                       std::byte* out, int64_t spare) const {
  const Offsets offsets = rows.offsets;
  if (plan_.step_count == 0) return loops.rows(plan_, rows.base, offsets, out);

  // The last rows lack room to write, and those at the end of the input may lack room to read.
  size_t writable = offsets.size();
  for (int64_t lack = plan_.overhang - spare; lack > 0 && writable > 0; lack -= row_bytes())
    --writable;
  const int64_t highest_readable = input_end - rows.base - plan_.read_end;

  for (size_t first = 0; first < offsets.size();) {
    size_t end = rows.highest <= highest_readable ? std::max(first, writable) : first;
    while (end < writable && offsets[end] <= highest_readable) ++end;
    if (end > first) {
      loops.rows(plan_, rows.base, offsets.subspan(first, end - first), out);
    } else {
      const std::byte* row = rows.base + offsets[end++];
      if (plan_.inner_steps > 0) loops.inner_steps(plan_, row, out);
      loops.units(plan_, plan_.inner_steps * plan_.step_units, row, out);
    }
    out += static_cast<int64_t>(end - first) * row_bytes();
    first = end;
  }
}

void RowGather::Finish() const {
  if (may_stream_) hwy::FlushStream();
}

}  // namespace pten::cpu
