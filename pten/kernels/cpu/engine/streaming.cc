#include "pten/kernels/cpu/engine/streaming.h"

#include <hwy/cache_control.h>

#include "pten/kernels/cpu/engine/footprint.h"

#define HWY_TARGET_INCLUDE "pten/kernels/cpu/engine/streaming-inl.h"
#include "pten/backends/cpu/simd.h"
#include HWY_TARGET_INCLUDE

namespace pten::cpu {

int64_t CacheBytes() {
#if HWY_ARCH_X86_64
  // A Xeon shares its cache among dozens of cores, and from Ice Lake on it streams to memory as
  // fast as it writes there.
  if (__builtin_cpu_is("intel") && __builtin_cpu_supports("avx512vbmi2")) return 8'000'000;
#endif
  return 24 << 20;
}

bool IsWorthStreaming(const CPUContext& ctx, const DenseTensor& out,
                      std::span<const DenseTensor* const> inputs) {
  if (ctx.simd_target() < SimdTarget::kAvx2) return false;  // It has no such stores.
  int64_t touched = out.numel() * ElementSize(out.dtype());
  if (touched < 1 << 20) return false;  // It would save too little.
  for (const DenseTensor* input : inputs) {
    if (input->unchecked_data() == out.unchecked_data()) return false;  // It is read anyway.
    touched += StoredBytes(*input);
  }
  return touched >= CacheBytes();
}

Streamer::Streamer(SimdTarget target) : copy_(PT_FOR_TARGET(target, StreamRun)) {}

Streamer::~Streamer() { hwy::FlushStream(); }

bool Streamer::Suits(const std::byte* to, int64_t bytes) {
  const uintptr_t edges = reinterpret_cast<uintptr_t>(to) | static_cast<uintptr_t>(bytes);
  return bytes >= (edges % kCacheLine == 0 ? 4 : 32) * kCacheLine;
}

}  // namespace pten::cpu
