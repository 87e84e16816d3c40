#include "pten/kernels/cpu/engine/streaming.h"

#include <hwy/cache_control.h>

#include "pten/kernels/cpu/engine/footprint.h"

#define HWY_TARGET_INCLUDE "pten/kernels/cpu/engine/streaming-inl.h"
#include "pten/backends/cpu/simd.h"
#include HWY_TARGET_INCLUDE

namespace pten::cpu {

bool IsWorthStreaming(const DenseTensor& out, std::span<const DenseTensor* const> inputs) {
  int64_t touched = out.numel() * ElementSize(out.dtype());
  if (touched < kStreamingBytes / 16) return false;  // It would save too little.
  for (const DenseTensor* input : inputs) {
    if (input->unchecked_data() == out.unchecked_data()) return false;  // It is read anyway.
    touched += StoredBytes(*input);
  }
  return touched >= kStreamingBytes;
}

Streamer::Streamer(SimdTarget target) : copy_(PT_FOR_TARGET(target, StreamRun)) {}

Streamer::~Streamer() { hwy::FlushStream(); }

bool Streamer::Suits(const std::byte* to, int64_t bytes) {
  const uintptr_t edges = reinterpret_cast<uintptr_t>(to) | static_cast<uintptr_t>(bytes);
  return bytes >= (edges % kCacheLine == 0 ? 4 : 32) * kCacheLine;
}

}  // namespace pten::cpu
