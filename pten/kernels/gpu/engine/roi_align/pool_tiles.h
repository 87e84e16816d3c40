// Pools the boxes that are in the tables. A block takes a tile: some packs of channels of a
// rectangle of the bins of one box. A thread takes one pack, and goes a few bins down a column.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstdlib>
#include <type_traits>

#include "pten/kernels/gpu/engine/roi_align/pool_column.h"
#include "pten/kernels/gpu/engine/shared_memory.h"

namespace pten::gpu {

struct RoiTiling {
  struct Place {
    int32_t row;
    int32_t col;
    int32_t pack;
  };

  template <class Element>
  RoiTiling(const GPUContext& ctx, const Pooling<Element>& job, int lanes)
      : reads_pixels(std::abs(job.channel_stride) == 1), boxes(job.boxes) {
    constexpr int64_t kMostPacks = 16;  // Two cache lines of a pixel.
    constexpr int64_t kMostDepth = 8;
    constexpr int64_t kLeastThreads = 64;
    const auto even_part = [](int64_t total, int64_t most) {
      return static_cast<int32_t>(CeilDiv(total, CeilDiv(total, most)));
    };
    const int64_t all_rows = job.geometry.rows.bins;
    const int64_t all_cols = job.geometry.cols.bins;
    const int64_t all_packs = CeilDiv(job.channels, lanes);
    pack_bits = std::countr_zero(std::bit_ceil<uint64_t>(std::min(all_packs, kMostPacks)));
    cols = Divisor<int32_t>(even_part(all_cols, kBlockThreads / packs()));
    const int64_t band_threads = int64_t{cols.value()} * packs();
    const int64_t bands = std::min(CeilDiv(kLeastThreads, band_threads), all_rows);
    threads = static_cast<unsigned>(RoundUp(bands * band_threads, kWarpSize));

    // Deep columns save work, but few boxes need their threads to fill the card.
    const int64_t card_threads = int64_t{ctx.max_blocks()} * 8;
    const int64_t affordable = job.boxes * job.bins() * all_packs / card_threads;
    depth = even_part(CeilDiv(all_rows, bands), std::clamp<int64_t>(affordable, 1, kMostDepth));
    rows = static_cast<int32_t>(bands * depth);

    across = Divisor<int32_t>(CeilDiv(all_cols, cols.value()));
    down = Divisor<int32_t>(CeilDiv(all_rows, rows));
    tiles = static_cast<int32_t>(CeilDiv(all_packs, packs()) * job.boxes * down.value() *
                                 across.value());
  }

  __host__ __device__ int32_t packs() const { return 1 << pack_bits; }
  __host__ __device__ int32_t bins() const { return rows * cols.value(); }

  // Between the packs of a bin in shared memory. It is odd, which keeps them in different banks.
  __host__ __device__ int32_t pitch() const { return bins() | 1; }

  // Where a thread starts within the tile. Adjacent threads read adjacent memory.
  __device__ Place PlaceOf(int32_t thread) const {
    if (reads_pixels) {
      const auto [band, col] = cols.Divide(thread >> pack_bits);
      return {band * depth, col, thread & (packs() - 1)};
    }
    const auto [rest, col] = cols.Divide(thread);
    return {(rest >> pack_bits) * depth, col, rest & (packs() - 1)};
  }

  bool reads_pixels;
  int pack_bits;
  unsigned threads;
  int32_t depth;  // The bins of a thread.
  int32_t rows;   // These two are those of a tile.
  Divisor<int32_t> cols;

  // Tiles are counted in this order, and so go through all boxes before they move on to other
  // channels. The L2 cache then has to hold only a slice of the image.
  Divisor<int32_t> across, down, boxes;
  int32_t tiles;
};

// A result in planes goes through shared memory, so that warps can write along the bins.
template <class Element, class Channels, bool kMax, class T = ComputeType<Element>>
__global__ void __launch_bounds__(kBlockThreads, Channels::kLanes > 4 ? 2 : 3)
    PoolTiles(const __grid_constant__ Pooling<Element> job,
              const __grid_constant__ Tables<T> tables, const __grid_constant__ RoiTiling tiling) {
  constexpr int kLanes = Channels::kLanes;
  auto* staged = DynamicShared<typename Channels::Values>();
  const auto channels = static_cast<int32_t>(job.channels);
  const auto plane = static_cast<int32_t>(job.out_channel_stride);
  const RoiTiling::Place own = tiling.PlaceOf(static_cast<int32_t>(threadIdx.x));
  for (const int32_t tile : BlockRange(tiling.tiles)) {
    const auto [band, across] = tiling.across.Divide(tile);
    const auto [box_slice, down] = tiling.down.Divide(band);
    const auto [slice, box] = tiling.boxes.Divide(box_slice);
    const int32_t image = tables.images[box];
    if (image == Tables<T>::kUntabled) continue;
    const int32_t top = down * tiling.rows;
    const int32_t left = across * tiling.cols.value();
    const int32_t first_channel = (slice << tiling.pack_bits) * kLanes;
    const int32_t results = box * tables.rows.bins * tables.cols.bins * channels;

    const int32_t col = left + own.col;
    const int32_t channel = first_channel + own.pack * kLanes;
    if (own.row < std::min(tiling.rows, tables.rows.bins - top) && col < tables.cols.bins &&
        channel < channels) {
      const auto stride = static_cast<int32_t>(job.channel_stride);
      const int32_t origin = image * static_cast<int32_t>(job.image_stride) + channel * stride;
      ColumnPooler<Element, Channels, kMax> pooler(tables.cols, box * tables.cols.bins + col, job.x,
                                                   origin, {stride, channels - channel});
      const int32_t row = top + own.row;
      const int32_t first = box * tables.rows.bins + row;
      const int32_t end = first + std::min(tiling.depth, tables.rows.bins - row);
      int32_t at = plane == 1 ? results + (row * tables.cols.bins + col) * channels + channel
                              : own.pack * tiling.pitch() + own.row * tiling.cols.value() + own.col;
#pragma unroll 1
      for (int32_t entry = first; entry < end; ++entry) {
        const auto pooled = pooler.PoolBin(tables.rows, entry);
        if (plane == 1) {
          Channels{1, channels - channel}.Write(pooled, job.out, at);
          at += tables.cols.bins * channels;
        } else {
          staged[at] = pooled;
          at += tiling.cols.value();
        }
      }
    }
    if (plane == 1) continue;

    __syncthreads();
    const int32_t end = std::min(first_channel + tiling.packs() * kLanes, channels);
    for (const int32_t i : RangeInBlock(tiling.bins())) {
      const auto [row, offset] = tiling.cols.Divide(i);
      if (top + row >= tables.rows.bins || left + offset >= tables.cols.bins) continue;
      const int32_t first = results + (top + row) * tables.cols.bins + left + offset;
#pragma unroll 2
      for (int32_t c = first_channel, at = i; c < end; c += kLanes, at += tiling.pitch()) {
        const auto pooled = staged[at];
        Channels{plane, channels - c}.Write(pooled, job.out, first + c * plane);
      }
    }
    __syncthreads();
  }
}

template <class Element, class Channels, class T>
void LaunchTiles(const GPUContext& ctx, const Pooling<Element>& job, const Tables<T>& tables) {
  const RoiTiling tiling(ctx, job, Channels::kLanes);
  auto* kernel = job.geometry.takes_max ? PoolTiles<Element, Channels, true>
                                        : PoolTiles<Element, Channels, false>;
  const size_t staged = job.out_channel_stride == 1 ? 0 : tiling.packs() * tiling.pitch();
  const Grid grid = {BlocksFor(ctx, tiling.tiles), tiling.threads,
                     staged * sizeof(typename Channels::Values)};
  Launch(ctx, kernel, grid, job, tables, tiling);
}

// Whether PackedChannels could serve, were x laid out for it.
template <class Element>
bool SuitsPacks(const Pooling<Element>& job) {
  return !std::is_same_v<Element, double> && job.channels % kPackLanes<Element> == 0 &&
         (job.out_channel_stride != 1 || IsAligned(job.out));
}

template <class Element>
bool HasPacks(const Pooling<Element>& job) {
  return job.channel_stride == 1 && IsAligned(job.x) &&
         (job.image_stride | job.row_stride | job.col_stride) % kPackLanes<Element> == 0;
}

template <class Element, class T>
void PoolFromTables(const GPUContext& ctx, const Pooling<Element>& job, const Tables<T>& tables) {
  if constexpr (!std::is_same_v<Element, double>) {
    if (SuitsPacks(job) && HasPacks(job)) {
      return LaunchTiles<Element, PackedChannels<Element>>(ctx, job, tables);
    }
  }
  LaunchTiles<Element, LooseChannels<Element>>(ctx, job, tables);
}

}  // namespace pten::gpu
