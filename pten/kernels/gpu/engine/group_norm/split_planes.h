// With channels first a large group is one run of memory, and each block takes a chunk of it.
#pragma once

#include <algorithm>
#include <cstdint>

#include "pten/kernels/gpu/engine/group_norm/group_packs.h"
#include "pten/kernels/gpu/engine/group_norm/partial_sums.h"

namespace pten::gpu {

template <class T, int kLanes>
struct PlaneChunk {
  static constexpr int kSize = kBlockThreads * HeldPacks<T, kLanes>::kCount * kLanes;

  __device__ PlaneChunk(const GroupNorm<T>& job, const Divisor<int64_t>& chunks, int64_t tile)
      : index(chunks.Quotient(tile)),
        first(chunks.Divide(tile).remainder * kSize),
        start(index * job.group_size() + first),
        size(static_cast<int>(std::min<int64_t>(job.group_size() - first, kSize))) {}

  __device__ HeldPacks<T, kLanes> Hold(const T* x) const {
    HeldPacks<T, kLanes> held = {static_cast<int>(threadIdx.x), kBlockThreads, size / kLanes};
    held.LoadFrom(x + start, [](int number) { return number * kLanes; });
    return held;
  }

  int64_t index;  // Of the group.
  int64_t first;  // In the group.
  int64_t start;  // In x.
  int size;
};

template <class T, int kLanes>
__global__ void __launch_bounds__(kBlockThreads)
    SumPlanesKernel(const GroupNorm<T> job, const Divisor<int64_t> chunks,
                    const PartialSums<T> partial) {
  for (const int64_t tile : BlockRange(job.group_count * chunks.value())) {
    const PlaneChunk<T, kLanes> chunk(job, chunks, tile);
    const HeldPacks<T, kLanes> held = chunk.Hold(job.x);
    const auto [sample, group] = job.groups.Divide(chunk.index);
    funcs::Deviations sums = {};
    AddDeviations(held, partial.Pivot(job, sample, group), &sums);
    sums = BlockReduce(sums, AddSums());
    if (threadIdx.x == 0) partial.parts[tile] = sums;
  }
}

// A `row` is a channel, but no longer than a chunk, which keeps positions within 32 bits. A chunk
// meets only one end of a longer channel, and `origin` puts the end of the row there.
template <class T, int kLanes>
__global__ void __launch_bounds__(kBlockThreads)
    MapPlanesKernel(const GroupNorm<T> job, const Divisor<int64_t> chunks,
                    const Divisor<int64_t> pixels, const Divisor<int> row,
                    const typename GroupNorm<T>::Map* maps) {
  const int64_t tiles = job.group_count * chunks.value();
  for (const int64_t turn : BlockRange(tiles)) {
    // What was measured last is still in the L2 cache.
    const PlaneChunk<T, kLanes> chunk(job, chunks, tiles - 1 - turn);
    HeldPacks<T, kLanes> held = chunk.Hold(job.x);
    const auto [plane, pixel] = pixels.Divide(chunk.first);
    const auto origin = static_cast<int>(std::max<int64_t>(row.value() - (job.pixels - pixel), 0));
    const int64_t group = job.groups.Divide(chunk.index).remainder;
    const int64_t channel = group * job.group_channels.value() + plane;
    const auto map = maps[chunk.index];
    held.Drain([&](int number, const Pack<T, kLanes>& pack) {
      const auto [rows, column] = row.Divide(origin + number * kLanes);
      Store(MapPlanePack(pack, job, map, channel + rows, row.value() - column),
            job.y + chunk.start + number * kLanes);
    });
  }
}

// x and y are [batch, channels, pixels].
template <class T>
void NormalizeSplitPlanes(const GPUContext& ctx, const GroupNorm<T>& job) {
  WithLanes<T>(GroupsHavePacks(job), [&]<int kLanes>(std::integral_constant<int, kLanes>) {
    constexpr int64_t kChunk = PlaneChunk<T, kLanes>::kSize;
    const Divisor<int64_t> chunks(CeilDiv(job.group_size(), kChunk));
    const Grid grid = {BlocksFor(ctx, job.group_count * chunks.value())};
    const auto maps =
        MeasureInParts(ctx, job, job.channels, chunks.value(), [&](const PartialSums<T>& partial) {
          Launch(ctx, SumPlanesKernel<T, kLanes>, grid, job, chunks, partial);
        });
    Launch(ctx, MapPlanesKernel<T, kLanes>, grid, job, chunks, Divisor<int64_t>(job.pixels),
           Divisor<int>(std::min(job.pixels, kChunk)), maps.data());
  });
}

}  // namespace pten::gpu
