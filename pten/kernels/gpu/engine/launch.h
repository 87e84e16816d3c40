// Starting a kernel, and sharing its work among threads:
//
//   template <class Index>
//   __global__ void Negate(const float* x, float* y, Index count) {
//     for (const Index i : ThreadRange(count)) y[i] = -x[i];
//   }
//
//   WithIndex(ctx, count, [&]<class Index>(TypeTag<Index>) {
//     Launch(ctx, Negate<Index>, GridFor(ctx, count), x, y, count);
//   });
#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "pten/backends/gpu/cuda_check.h"
#include "pten/backends/gpu/gpu_context.h"
#include "pten/core/ceil_div.h"

namespace pten::gpu {

inline constexpr int kWarpSize = 32;
inline constexpr int kBlockThreads = 256;

struct Grid {
  dim3 blocks;
  dim3 threads = kBlockThreads;
  size_t shared_bytes = 0;  // For DynamicShared.
};

// A block for each tile, or as many as a grid may have.
inline unsigned BlocksFor(const GPUContext& ctx, int64_t tiles) {
  return static_cast<unsigned>(std::clamp<int64_t>(tiles, 1, ctx.max_blocks()));
}

// A thread for each of `count` items, or as many as a grid may have.
inline Grid GridFor(const GPUContext& ctx, int64_t count, int threads = kBlockThreads) {
  return {BlocksFor(ctx, CeilDiv(count, threads)), static_cast<unsigned>(threads)};
}

// Queues `kernel` on the context's stream. The arguments are converted to its parameters.
template <class... Parameters, class... Args>
void Launch(const GPUContext& ctx, void (*kernel)(Parameters...), const Grid& grid,
            const Args&... args) {
  static_assert((std::is_trivially_copyable_v<Parameters> && ...));
  static_assert((sizeof(Parameters) + ... + 0) <= 4096, "CUDA takes 4 KB of arguments");
  cudaLaunchConfig_t config = {};
  config.gridDim = grid.blocks;
  config.blockDim = grid.threads;
  config.dynamicSmemBytes = grid.shared_bytes;
  config.stream = ctx.stream();
  const GPUDeviceGuard guard(ctx.device());
  CheckCuda(cudaLaunchKernelEx(&config, kernel, static_cast<Parameters>(args)...),
            "launch a kernel");
}

// Whether int32_t holds `largest`, with room for a loop to step a whole grid past it.
inline bool FitsNarrowIndex(const GPUContext& ctx, int64_t largest) {
  return !ctx.wide_indices() && largest <= INT32_MAX - (1 << 26);
}

// Calls `body` with int32_t where it can, since 64-bit arithmetic takes a GPU several instructions.
// `largest` bounds the magnitude of every count and offset that the kernel computes.
template <class Body>
void WithIndex(const GPUContext& ctx, int64_t largest, const Body& body) {
  FitsNarrowIndex(ctx, largest) ? body(TypeTag<int32_t>()) : body(TypeTag<int64_t>());
}

// first, first + step... below `end`, for a range-based loop. It is its own iterator.
template <class Index>
class Steps {
 public:
  __device__ Steps(Index first, Index end, Index step) : index_(first), end_(end), step_(step) {}

  __device__ Steps begin() const { return *this; }
  __device__ Index end() const { return end_; }
  __device__ Index operator*() const { return index_; }
  __device__ void operator++() { index_ += step_; }
  __device__ bool operator!=(Index end) const { return index_ < end; }

 private:
  Index index_, end_, step_;
};

// This thread's share of [0, count), where all threads of the grid take turns.
template <class Index>
__device__ Steps<Index> ThreadRange(Index count) {
  return {static_cast<Index>(blockIdx.x * blockDim.x + threadIdx.x), count,
          static_cast<Index>(gridDim.x * blockDim.x)};
}

// This block's share of [0, count). All its threads get the same, so the loop may hold a barrier.
template <class Index>
__device__ Steps<Index> BlockRange(Index count) {
  return {static_cast<Index>(blockIdx.x), count, static_cast<Index>(gridDim.x)};
}

// This thread's share of [0, count), where the threads of one block take turns.
template <class Index>
__device__ Steps<Index> RangeInBlock(Index count) {
  return {static_cast<Index>(threadIdx.x), count, static_cast<Index>(blockDim.x)};
}

}  // namespace pten::gpu
