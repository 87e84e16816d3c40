// Writing a result that cannot stay in the cache. An ordinary store first reads its line from
// memory, and a streaming store does not.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "pten/backends/cpu/cpu_context.h"
#include "pten/core/dense_tensor.h"
#include "pten/kernels/cpu/engine/tiles.h"

namespace pten::cpu {

// How far it is to the next start of a cache line, or 0 at one.
inline int64_t BytesToCacheLine(const std::byte* address) {
  return static_cast<int64_t>(-reinterpret_cast<uintptr_t>(address) % kCacheLine);
}

// About how much of the L3 cache a kernel can count on. One that touches less memory than this
// leaves its result there, for the next one to read.
int64_t CacheBytes();

bool IsWorthStreaming(const CPUContext& ctx, const DenseTensor& out,
                      std::span<const DenseTensor* const> inputs);

// One thread's streaming stores. Other threads see them once it is destroyed.
class Streamer {
 public:
  explicit Streamer(SimdTarget target);
  Streamer(const Streamer&) = delete;
  Streamer& operator=(const Streamer&) = delete;
  ~Streamer();

  // Whether a run is mostly whole cache lines. The others take ordinary stores.
  static bool Suits(const std::byte* to, int64_t bytes);

  void Copy(const std::byte* from, std::byte* to, int64_t bytes) const { copy_(from, to, bytes); }

 private:
  void (*copy_)(const std::byte* from, std::byte* to, int64_t bytes);
};

}  // namespace pten::cpu
