// How the threads of a ReducePass find their place, join their totals and write them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "pten/kernels/gpu/engine/launch.h"
#include "pten/kernels/gpu/engine/reduce/reduce_pass.h"
#include "pten/kernels/gpu/engine/reduce/totals.h"
#include "pten/kernels/gpu/engine/shared_memory.h"
#include "pten/kernels/gpu/engine/warp.h"

namespace pten::gpu {

// This thread's place in a ThreadLayout.
struct Seat {
  // The lane of the threads that only fill up the last warp. It is past every term.
  static constexpr int kIdle = 1 << 30;

  __device__ explicit Seat(const ThreadLayout& layout) {
    const auto [run, column] = layout.width.Divide(static_cast<int>(threadIdx.x));
    const auto [group, run_in_group] = layout.lanes.Divide(run);
    lane = group < layout.groups ? run_in_group : kIdle;
    output = group * layout.width.value() + column;
  }

  int lane;
  int output;  // Among those of the block.
};

// Gives lane 0 the total of all lanes. Each step folds the upper half of them onto the lower.
template <class Functor, class Totals>
__device__ Totals JoinLanes(Totals totals, const ThreadLayout& layout, int lane) {
  PT_SHARED(upper, Totals[kMaxReduceThreads]);
  const int width = layout.width.value();
  const int lanes = layout.lanes.value();
  const int warp_lanes = width == 1 ? kWarpSize : 1;
  const auto thread = static_cast<int>(threadIdx.x);
  if (lanes > warp_lanes) {
    for (int half = 1 << (31 - __clz(lanes - 1)); half >= warp_lanes; half /= 2) {
      if (lane >= half && lane < 2 * half) upper[thread] = totals;
      __syncthreads();
      if (lane < half && lane + half < lanes) {
        totals = JoinEach<Functor>()(totals, upper[thread + half * width]);
      }
    }
    __syncthreads();  // Before the next tile writes.
  }
  return WarpReduce(totals, JoinEach<Functor>(), lanes < warp_lanes ? lanes : warp_lanes);
}

// By doubling, so a broadcast axis costs the logarithm of its length.
template <class Functor, class Totals>
__device__ Totals Repeated(Totals totals, int64_t repeats) {
  Totals doubled = totals;
  for (auto more = static_cast<uint64_t>(repeats - 1); more != 0; more /= 2) {
    if (more % 2 != 0) totals = JoinEach<Functor>()(totals, doubled);
    doubled = JoinEach<Functor>()(doubled, doubled);
  }
  return totals;
}

template <class Functor, class Total, int kCount>
__device__ Pack<Total, kCount> Finished(Pack<Total, kCount> totals, const ReducePass& pass) {
  if constexpr (std::is_same_v<Functor, funcs::Sum> && !std::is_integral_v<Total>) {
    if (pass.divisor != 1) {
      for (Total& total : totals.lanes) total = funcs::Mean(total, pass.divisor);
    }
  }
  return Flipped<Functor>(totals, pass.flip);
}

// Only the output of the last pass is rounded to a 16-bit float.
template <class Total, class Visitor>
__device__ void VisitOutputType([[maybe_unused]] const ReducePass& pass, const Visitor& visitor) {
  if constexpr (std::is_same_v<Total, float>) {
    if (pass.output_dtype == DataType::FLOAT16) return visitor(TypeTag<float16>());
    if (pass.output_dtype == DataType::BFLOAT16) return visitor(TypeTag<bfloat16>());
  }
  visitor(TypeTag<Total>());
}

template <class T, class Total, int kCount>
__device__ void WriteOutput(const ReducePass& pass, const Pack<Total, kCount>& totals,
                            int64_t offset) {
  std::byte* const to = pass.output + offset;
  if (kCount == 1 || (pass.pack_stride == sizeof(T) && IsAligned(to, alignof(Pack<T, kCount>)))) {
    StoreTotals<T>(totals, to);
  } else {
    for (int k = 0; k < kCount; ++k) {
      *reinterpret_cast<T*>(to + k * pass.pack_stride) = T(totals[k]);
    }
  }
}

// The first output of each of this block's tiles, in which a thread has `slots` outputs.
__device__ inline Steps<int64_t> TileStarts(const ReducePass& pass, int slots) {
  const auto tile = static_cast<unsigned>(pass.threads.outputs() * slots);
  const unsigned first = blockIdx.x * tile;
  const unsigned step = gridDim.x * tile;
  return {first, pass.outputs.size(), step};
}

inline void LaunchPass(const GPUContext& ctx, void (*kernel)(ReducePass), const ReducePass& pass,
                       int64_t slots) {
  const ThreadLayout& layout = pass.threads;
  const int64_t tiles = CeilDiv(pass.outputs.size(), layout.outputs() * slots);
  const int64_t threads = RoundUp(int64_t{layout.outputs()} * layout.lanes.value(), kWarpSize);
  Launch(ctx, kernel, {BlocksFor(ctx, tiles), static_cast<unsigned>(threads)}, pass);
}

}  // namespace pten::gpu
