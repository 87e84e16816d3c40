#pragma once

#include "pten/kernels/cpu/engine/streaming.h"

namespace pten::cpu {

// For a result that is copied from inputs of about its own size. Such a copy waits only for memory,
// so it matters that a second thread may bring an L3 cache of its own.
inline bool IsWorthStreamingCopy(const CPUContext& ctx, const DenseTensor& out) {
  const int64_t bytes = out.numel() * ElementSize(out.dtype());
  if (ctx.simd_target() < SimdTarget::kAvx2 || bytes < CacheBytes() / 2) return false;
  return bytes >= CacheBytes() || ctx.num_threads() == 1;
}

}  // namespace pten::cpu
