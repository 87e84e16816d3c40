#pragma once

#include <cstdint>

#include "pten/kernels/gpu/engine/pack.h"

namespace pten::gpu {

// Writes some channels of a pixel to a result of either layout. Where they are adjacent, the first
// must be aligned as the Pack is. An offset apart from the pointer keeps the sums in 32 bits.
template <class T, int kLanes>
__device__ void StoreChannels(const Pack<T, kLanes>& channels, T* out, int32_t offset,
                              int32_t channel_stride) {
  if (kLanes == 1 || channel_stride == 1) {
    Store(channels, out + offset);
  } else {
#pragma unroll
    for (int lane = 0; lane < kLanes; ++lane) out[offset + lane * channel_stride] = channels[lane];
  }
}

}  // namespace pten::gpu
