// Asking for memory that the hardware's prefetcher would not find in time.
#pragma once

#include <bit>
#include <cstdint>

#include "pten/kernels/cpu/engine/tiles.h"

namespace pten::cpu {

// An ordinary store must fetch its line first, and Intel's cores look only a few stores ahead.
inline constexpr int64_t kStoreAhead = 2 << 10;

// A prefetch into the L1 cache competes with streaming stores for the core's few line buffers.
enum class Cache : uint8_t { kL2 = 2, kL1 = 3 };

// The `count` elements that begin `distance` bytes past `near`. They need not exist, since a
// prefetch cannot fault, so their address is worked out as an integer.
template <Cache kCache = Cache::kL1, class T>
[[gnu::always_inline]] inline void Prefetch(const T* near, int64_t distance, int64_t count = 1) {
  const auto first = std::bit_cast<intptr_t>(near) + distance;
  for (int64_t i = 0; i < count * int64_t{sizeof(T)}; i += kCacheLine) {
    __builtin_prefetch(std::bit_cast<const void*>(first + i), 0, static_cast<int>(kCache));
  }
}

}  // namespace pten::cpu
