// For kernels whose threads could together hold more scratch space than a kernel may: the size of
// its inputs plus 16 MiB.
#pragma once

#include <algorithm>
#include <cstdint>

#include "pten/backends/cpu/cpu_context.h"
#include "pten/core/ceil_div.h"
#include "pten/core/dense_tensor.h"

namespace pten::cpu {

// The size of an input, without its gaps or the repeats of a broadcast.
inline int64_t StoredBytes(const DenseTensor& tensor) {
  const ByteRange range = SpanOf(tensor.meta());
  return std::min(tensor.numel() * ElementSize(tensor.dtype()), range.end - range.begin);
}

// The least grain at which the threads of a loop of `count` hold no more than `budget` together.
inline int64_t GrainWithin(const CPUContext& ctx, int64_t count, int64_t thread_bytes,
                           int64_t budget) {
  const int64_t threads = std::max<int64_t>(budget / thread_bytes, 1);
  return threads < ctx.num_threads() ? CeilDiv(count, threads) : 1;
}

}  // namespace pten::cpu
