#pragma once

#include <cstdint>

#include "pten/backends/cpu/cpu_context.h"
#include "pten/core/ceil_div.h"
#include "pten/kernels/cpu/engine/tiles.h"

namespace pten::cpu {

// The grain for `count` items of `bytes` each, which have parallel loops of their own. Where whole
// items would leave threads idle it is all of them, so that the threads go to the inner loops.
inline int64_t OuterGrain(const CPUContext& ctx, int64_t count, int64_t bytes) {
  if (bytes < 4 * kGrainBytes) return CeilDiv(kGrainBytes, bytes);
  const int64_t threads = ctx.num_threads();
  return count < 4 * threads && count % threads != 0 ? count : 1;
}

}  // namespace pten::cpu
