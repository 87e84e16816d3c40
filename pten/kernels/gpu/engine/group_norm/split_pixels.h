// With channels last the groups of an image are interleaved, so a block takes whole pixels, or a
// wide strip of their channels. A thread stays in one column of packs, and so keeps its pivots or
// its maps in registers.
#pragma once

#include <algorithm>
#include <cstdint>

#include "pten/kernels/gpu/engine/group_norm/held_packs.h"
#include "pten/kernels/gpu/engine/group_norm/partial_sums.h"

namespace pten::gpu {

// An image as tiles of one strip of channels by one chunk of pixels.
template <class T, int kLanes>
struct PixelTiles {
  // A strip has at most `max_width` packs, and a thread fills its registers `rounds` times.
  PixelTiles(const GroupNorm<T>& job, int max_width, int64_t rounds)
      : strips(CeilDiv(job.channels / kLanes, max_width)),
        width(CeilDiv(job.channels / kLanes, strips.value())),
        height(kBlockThreads / width.value()),
        chunk_pixels(static_cast<int>(height * rounds * HeldPacks<T, kLanes>::kCount)),
        chunks(CeilDiv(job.pixels, chunk_pixels)),
        count(job.batch() * chunks.value() * strips.value()) {}

  Grid GridFor(const GPUContext& ctx, size_t shared_bytes = 0) const {
    const int64_t warps = CeilDiv(int64_t{width.value()} * height, kWarpSize);
    return {BlocksFor(ctx, count), static_cast<unsigned>(warps * kWarpSize), shared_bytes};
  }

  __host__ __device__ int strip_channels() const { return width.value() * kLanes; }

  Divisor<int64_t> strips;
  Divisor<int> width;  // In threads, as is the height.
  int height;
  int chunk_pixels;
  Divisor<int64_t> chunks;
  int64_t count;
};

// One tile, and this thread's place in it.
template <class T, int kLanes>
struct PixelTile {
  __device__ PixelTile(const GroupNorm<T>& job, const PixelTiles<T, kLanes>& tiles, int64_t tile)
      : strip(tiles.strips.Divide(tile).remainder),
        chunk(tiles.chunks.Divide(tiles.strips.Quotient(tile)).remainder),
        sample(tiles.chunks.Quotient(tiles.strips.Quotient(tile))),
        first_channel(strip * tiles.strip_channels()),
        first_pixel(chunk * tiles.chunk_pixels),
        channels(static_cast<int>(
            std::min<int64_t>(job.channels - first_channel, tiles.strip_channels()))),
        pixels(static_cast<int>(std::min<int64_t>(job.pixels - first_pixel, tiles.chunk_pixels))),
        row(tiles.width.Quotient(static_cast<int>(threadIdx.x))),
        column(tiles.width.Divide(static_cast<int>(threadIdx.x)).remainder * kLanes),
        is_inside(row < tiles.height && column < channels),
        start((sample * job.pixels + first_pixel) * job.channels + first_channel + column) {}

  // Calls `visit(lane, group)` for the channels of this thread's column.
  template <class Visitor>
  __device__ void ForEachLane(const GroupNorm<T>& job, const Visitor& visit) const {
    auto [group, within] = job.group_channels.Divide(first_channel + column);
#pragma unroll
    for (int lane = 0; lane < kLanes; ++lane) {
      visit(lane, group);
      if (++within == job.group_channels.value()) ++group, within = 0;
    }
  }

  // Calls `visit(pixel, pack)` down this thread's column.
  template <class Visitor>
  __device__ void ForEachPack(const GroupNorm<T>& job, int height, const Visitor& visit) const {
#pragma unroll 1
    for (HeldPacks<T, kLanes> held = {row, height, pixels}; held.first < pixels; held.Advance(1)) {
      held.LoadFrom(job.x + start, [&](uint32_t pixel) { return pixel * job.channels; });
      held.ForEach(visit);
    }
  }

  // The same, with each pack normalised.
  template <class Visitor>
  __device__ void ForEachResult(const GroupNorm<T>& job, int height,
                                const typename GroupNorm<T>::Map* maps,
                                const Visitor& visit) const {
    const auto weights = job.weight.template From<kLanes>(first_channel + column);
    const auto biases = job.bias.template From<kLanes>(first_channel + column);
    typename GroupNorm<T>::Map own[kLanes];
    ForEachLane(job, [&](int lane, int64_t group) {
      own[lane] = maps[sample * job.groups.value() + group].Then(weights[lane], biases[lane]);
    });
    ForEachPack(job, height, [&](int pixel, Pack<T, kLanes> pack) {
      for (int lane = 0; lane < kLanes; ++lane) pack[lane] = own[lane](pack[lane]);
      visit(pixel, pack);
    });
  }

  int64_t strip, chunk, sample;
  int64_t first_channel, first_pixel;
  int channels, pixels;
  int row, column;
  bool is_inside;
  int64_t start;  // Of the column, in x.
};

// `teams` lie within warps, and add up the columns of a group each.
template <class T, int kLanes>
__global__ void __launch_bounds__(kBlockThreads, 3)
    SumPixelsKernel(const GroupNorm<T> job, const PixelTiles<T, kLanes> tiles, const Teams teams,
                    const PartialSums<T> partial) {
  PT_SHARED(columns, funcs::Deviations[kBlockThreads * kLanes]);  // [channels, height].
  for (const int64_t number : BlockRange(tiles.count)) {
    const PixelTile<T, kLanes> tile(job, tiles, number);
    if (tile.is_inside) {
      double pivots[kLanes];
      funcs::Deviations sums[kLanes] = {};
      tile.ForEachLane(job, [&](int lane, int64_t group) {
        pivots[lane] = partial.Pivot(job, tile.sample, group);
      });
      tile.ForEachPack(job, tiles.height, [&](int /*pixel*/, const Pack<T, kLanes>& pack) {
        for (int lane = 0; lane < kLanes; ++lane)
          AddDeviation(pack[lane], pivots[lane], &sums[lane]);
      });
      for (int lane = 0; lane < kLanes; ++lane) {
        columns[(tile.column + lane) * tiles.height + tile.row] = sums[lane];
      }
    }
    __syncthreads();

    const auto first_column = [&](int64_t group) {
      const int64_t channel = group * job.group_channels.value() - tile.first_channel;
      return static_cast<int>(std::clamp<int64_t>(channel, 0, tile.channels)) * tiles.height;
    };
    const int64_t end = job.group_channels.Quotient(tile.first_channel + tile.channels - 1) + 1;
    for (const int64_t first : Steps<int64_t>(job.group_channels.Quotient(tile.first_channel), end,
                                              blockDim.x / teams.size())) {
      const int64_t group = first + teams.team();
      funcs::Deviations sums = {};
#pragma unroll 1
      for (const int i :
           Steps(first_column(group) + teams.member(), first_column(group + 1), teams.size())) {
        sums += columns[i];
      }
      sums = WarpReduce(sums, AddSums(), teams.size());
      if (group < end && teams.member() == 0) {
        partial.Chunks(tile.sample, group, tile.strip)[tile.chunk] = sums;
      }
    }
    __syncthreads();
  }
}

template <class T, int kLanes>
__global__ void __launch_bounds__(kBlockThreads)
    MapPixelsKernel(const GroupNorm<T> job, const PixelTiles<T, kLanes> tiles,
                    const typename GroupNorm<T>::Map* maps) {
  for (const int64_t turn : BlockRange(tiles.count)) {
    // What was measured last is still in the L2 cache.
    const PixelTile<T, kLanes> tile(job, tiles, tiles.count - 1 - turn);
    if (!tile.is_inside) continue;
    tile.ForEachResult(job, tiles.height, maps, [&](uint32_t pixel, const Pack<T, kLanes>& pack) {
      Store(pack, job.y + tile.start + pixel * job.channels);
    });
  }
}

// Transposes a tile in shared memory, where a spare element on each row spreads it over the banks.
template <class T, int kLanes>
__global__ void __launch_bounds__(kBlockThreads)
    MapPixelsToPlanesKernel(const GroupNorm<T> job, const PixelTiles<T, kLanes> tiles,
                            const Divisor<int> chunk_pixels,
                            const typename GroupNorm<T>::Map* maps) {
  T* planes = DynamicShared<T>();
  const int pitch = tiles.chunk_pixels + 1;
  for (const int64_t turn : BlockRange(tiles.count)) {
    const PixelTile<T, kLanes> tile(job, tiles, tiles.count - 1 - turn);
    if (tile.is_inside) {
      tile.ForEachResult(job, tiles.height, maps, [&](int pixel, const Pack<T, kLanes>& pack) {
        for (int lane = 0; lane < kLanes; ++lane) {
          planes[(tile.column + lane) * pitch + pixel] = pack[lane];
        }
      });
    }
    __syncthreads();
    T* y =
        job.y + (tile.sample * job.channels + tile.first_channel) * job.pixels + tile.first_pixel;
    for (const int i : RangeInBlock(tile.channels * tiles.chunk_pixels)) {
      const auto [channel, pixel] = chunk_pixels.Divide(i);
      if (pixel < tile.pixels) y[channel * job.pixels + pixel] = planes[channel * pitch + pixel];
    }
    __syncthreads();
  }
}

// x is [batch, pixels, channels], and so is y unless `y_has_planes`. Each group costs some 30 bytes
// of scratch space, so it must not be tiny.
template <class T>
void NormalizeSplitPixels(const GPUContext& ctx, const GroupNorm<T>& job, bool y_has_planes) {
  const bool packs = job.channels % kPackLanes<T> == 0;
  WithLanes<T>(packs, [&]<int kLanes>(std::integral_constant<int, kLanes>) {
    constexpr int kColumnPixels = 16;  // Enough to repay finding its pivots or its maps.
    using Tiles = PixelTiles<T, kLanes>;
    const Tiles tiles(job, kBlockThreads,
                      /*rounds=*/CeilDiv(kColumnPixels, HeldPacks<T, kLanes>::kCount));
    const int64_t strip_groups = CeilDiv(tiles.strip_channels(), job.group_channels.value());
    const Teams teams(std::clamp<int64_t>(kBlockThreads / 2 / strip_groups, 1, kWarpSize));
    const auto maps = MeasureInParts(
        ctx, job, tiles.strip_channels(), tiles.chunks.value(), [&](const PartialSums<T>& partial) {
          Launch(ctx, SumPixelsKernel<T, kLanes>, tiles.GridFor(ctx), job, tiles, teams, partial);
        });
    if (!y_has_planes) {
      return Launch(ctx, MapPixelsKernel<T, kLanes>, tiles.GridFor(ctx), job, tiles, maps.data());
    }
    constexpr int kCacheLine = 128;
    const Tiles narrow(job, kCacheLine / sizeof(Pack<T, kLanes>), /*rounds=*/1);
    const size_t bytes = sizeof(T) * narrow.strip_channels() * (narrow.chunk_pixels + 1);
    Launch(ctx, MapPixelsToPlanesKernel<T, kLanes>, narrow.GridFor(ctx, bytes), job, narrow,
           Divisor<int>(narrow.chunk_pixels), maps.data());
  });
}

}  // namespace pten::gpu
