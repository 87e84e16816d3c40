// What the threads of a warp or a block compute together. Every one of them must make the call, in
// a one-dimensional block of whole warps. The order of a reduction is fixed, and so is its result.
#pragma once

#include <cstdint>
#include <cstring>

#include "pten/kernels/gpu/engine/launch.h"
#include "pten/kernels/gpu/engine/shared_memory.h"

namespace pten::gpu {

inline constexpr unsigned kAllLanes = 0xffffffff;

__device__ inline int LaneIndex() { return static_cast<int>(threadIdx.x % kWarpSize); }
__device__ inline int WarpIndex() { return static_cast<int>(threadIdx.x / kWarpSize); }

// Lanes exchange 32 bits at a time.
template <class T, class Exchange>
__device__ T ByWords(T value, const Exchange& exchange) {
  uint32_t words[(sizeof(T) + 3) / 4] = {};
  memcpy(words, &value, sizeof(T));
  for (uint32_t& word : words) word = exchange(word);
  memcpy(static_cast<void*>(&value), words, sizeof(T));
  return value;
}

// The `value` of `lane`, counted within this thread's group of `width` lanes.
template <class T>
__device__ T Shuffle(T value, int lane, int width = kWarpSize) {
  return ByWords(value, [&](uint32_t word) { return __shfl_sync(kAllLanes, word, lane, width); });
}

// The `value` of the lane whose number differs from this one's in the bits of `flip`.
template <class T>
__device__ T ShuffleXor(T value, int flip) {
  return ByWords(value, [&](uint32_t word) { return __shfl_xor_sync(kAllLanes, word, flip); });
}

// Joins the values of each group of `width` lanes, a power of two, pairwise. The first lane of a
// group gets the result, and so do the others if `join` gives the same bits both ways round.
template <class T, class Join>
__device__ T WarpReduce(T value, const Join& join, int width = kWarpSize) {
  for (int flip = width / 2; flip > 0; flip /= 2) value = join(value, ShuffleXor(value, flip));
  return value;
}

// Joins the values of a block, and gives the result to every thread. `T` has a trivial default
// constructor. The barrier at the end lets a loop call it again.
template <class T, class Join>
__device__ T BlockReduce(T value, const Join& join) {
  PT_SHARED(partials, T[kWarpSize]);
  value = WarpReduce(value, join);
  if (LaneIndex() == 0) partials[WarpIndex()] = value;
  __syncthreads();
  T total = partials[0];
  for (unsigned warp = 1; warp < blockDim.x / kWarpSize; ++warp) {
    total = join(total, partials[warp]);
  }
  __syncthreads();
  return total;
}

}  // namespace pten::gpu
