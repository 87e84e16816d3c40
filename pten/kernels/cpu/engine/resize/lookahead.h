// A sweep turns from its input to its output and back every few kilobytes. That is too often for
// the hardware to run ahead of either, so its loops ask for memory themselves.
#pragma once

#include <bit>
#include <cstdint>

#include "pten/core/ceil_div.h"
#include "pten/kernels/cpu/engine/tiles.h"

namespace pten::cpu {

// How many bytes from its loads and from its stores a loop prefetches, or 0 for no need.
struct Lookahead {
  int64_t reads = 0;
  int64_t writes = 0;
};

// How far on in memory a walk over runs of `bytes`, `stride` apart, is after about `distance`
// bytes.
inline int64_t OffsetAfter(int64_t bytes, int64_t stride, int64_t distance) {
  return stride == bytes ? distance : CeilDiv(distance, bytes) * stride;
}

// The `kCount` elements that lie `ahead` bytes on. They need not exist: a prefetch cannot fault.
template <int64_t kCount, class T>
[[gnu::always_inline]] inline void Prefetch(const T* elements, int64_t ahead) {
  const auto first = std::bit_cast<intptr_t>(elements) + ahead;
  for (int64_t i = 0; i < kCount * int64_t{sizeof(T)}; i += kCacheLine) {
    __builtin_prefetch(std::bit_cast<const void*>(first + i));
  }
}

}  // namespace pten::cpu
