// Cutting up work so that a kernel's threads together hold no more scratch space than it may: the
// size of its inputs plus 16 MiB.
#pragma once

#include <algorithm>
#include <cstdint>

#include "pten/backends/cpu/cpu_context.h"
#include "pten/core/ceil_div.h"
#include "pten/core/dense_tensor.h"

namespace pten::cpu {

// The least grain with which no more than `threads` work on `count` items at once.
inline int64_t GrainForAtMost(const CPUContext& ctx, int64_t threads, int64_t count) {
  return threads < ctx.num_threads() ? CeilDiv(count, threads) : 1;
}

// The least grain at which the threads of a loop of `count` hold no more than `budget` together.
inline int64_t GrainWithin(const CPUContext& ctx, int64_t count, int64_t thread_bytes,
                           int64_t budget) {
  return GrainForAtMost(ctx, std::max<int64_t>(budget / thread_bytes, 1), count);
}

// The largest box of at most `elements`, and at least one, that is contiguous in the shape `dims`.
inline DDim InnermostBox(DDim dims, int64_t elements) {
  for (int axis = dims.size() - 1; axis >= 0; elements /= dims[axis--]) {
    dims[axis] = std::clamp<int64_t>(elements, 1, dims[axis]);
  }
  return dims;
}

}  // namespace pten::cpu
