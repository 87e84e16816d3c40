#include "pten/kernels/cpu/engine/streaming.h"

#include <hwy/cache_control.h>

#include <algorithm>

#include "pten/kernels/cpu/engine/row_gather.h"

#define HWY_TARGET_INCLUDE "pten/kernels/cpu/engine/streaming-inl.h"
#include "pten/backends/cpu/simd.h"
#include HWY_TARGET_INCLUDE

namespace pten::cpu {

bool IsWorthStreaming(std::span<const DenseTensor* const> operands) {
  const DenseTensor& out = *operands[0];
  const int64_t written = out.numel() * ElementSize(out.dtype());
  if (written < kStreamingBytes / int64_t{kMaxOperands}) return false;
  int64_t touched = written;
  for (const DenseTensor* input : operands.subspan(1)) {
    if (input->unchecked_data() == out.unchecked_data()) return false;  // It is read anyway.
    touched += std::min(std::ssize(BytesOf(*input)), input->numel() * ElementSize(input->dtype()));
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
