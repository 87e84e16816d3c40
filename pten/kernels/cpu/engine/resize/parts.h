// Cutting work into parts whose scratch space is bounded.
#pragma once

#include <algorithm>
#include <cstdint>

#include "pten/backends/cpu/cpu_context.h"
#include "pten/core/ceil_div.h"
#include "pten/core/dense_tensor.h"

namespace pten::cpu {

// The largest box of at most `elements`, and at least one, that is contiguous in the shape `dims`.
inline DDim InnermostBox(DDim dims, int64_t elements) {
  for (int axis = dims.size() - 1; axis >= 0; elements /= dims[axis--]) {
    dims[axis] = std::clamp<int64_t>(elements, 1, dims[axis]);
  }
  return dims;
}

// The least grain with which no more than `threads` work on `count` items at once.
inline int64_t GrainForAtMost(const CPUContext& ctx, int64_t threads, int64_t count) {
  return threads < ctx.num_threads() ? CeilDiv(count, threads) : 1;
}

}  // namespace pten::cpu
