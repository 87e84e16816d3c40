// Small slices from the rows of a contiguous x, where a row is all that the indices choose among.
// The L1 cache serves a warp's scattered loads a line at a time, and shared memory serves most of
// them at once. So a block copies a band of rows there, and a thread takes a column of the result
// down the band, reading its index only once.
#pragma once

#include <algorithm>
#include <cstdint>

#include "pten/kernels/gpu/engine/divisor.h"
#include "pten/kernels/gpu/engine/gather/gather_view.h"
#include "pten/kernels/gpu/engine/indices.h"
#include "pten/kernels/gpu/engine/launch.h"
#include "pten/kernels/gpu/engine/shared_memory.h"

namespace pten::gpu {

// A tile is a band of rows by a chunk of the result's columns. Sizes are in units.
struct GatherBands {
  static constexpr int kThreads = 512;
  static constexpr int64_t kMaxBytes = 48 << 10;
  static constexpr int64_t kAmpleTiles = 512;  // To fill a GPU.

  // Whether a row fits, and the indices would fetch most of it anyway, in pieces that are small.
  static bool Suit(const GatherView& x, const Indices& indices) {
    const int64_t axis_size = x.axes[x.picked].size;
    return x.unit < kPackBytes && x.run_bytes < 32 && axis_size <= kMaxBytes / x.run_bytes &&
           indices.count >= axis_size / 4 && indices.count <= INT32_MAX / 64 && !indices.is_wide;
  }

  GatherBands(const GatherView& x, int64_t index_count)
      : slice(x.axes[0].size),
        rows(x.picked + 1 < x.rank ? x.axes[x.picked + 1].size : 1),
        row_units(static_cast<int>(x.axes[x.picked].size * slice.value())),
        columns(static_cast<int>(index_count * slice.value())),
        chunks(CeilDiv(columns, LongestChunk())),
        chunk(static_cast<int>(CeilDiv(CeilDiv(columns, chunks.value()), kWarpSize) * kWarpSize)),
        width(std::min(columns, +kThreads)),
        height(kThreads / width.value()) {
    const int64_t ample = std::max<int64_t>(rows * chunks.value() / kAmpleTiles, height);
    band = static_cast<int>(std::min({kMaxBytes / (row_units * x.unit), ample, rows}));
    if (band > kPackBytes) band -= band % kPackBytes;  // Then all are aligned as the first is.
    tiles = CeilDiv(rows, band) * chunks.value();
  }

  // Four rows' worth repays the copy of a row well, unless that leaves too few tiles.
  int64_t LongestChunk() const {
    const int64_t times = std::clamp<int64_t>(rows * columns / row_units / kAmpleTiles, 1, 4);
    return std::max<int64_t>(times * row_units, int64_t{8} * kThreads);
  }

  Divisor<int> slice;
  int64_t rows;
  int row_units;
  int columns;
  Divisor<int64_t> chunks;
  int chunk;
  Divisor<int> width;  // In threads, as is the height.
  int height;
  int band = 0;
  int64_t tiles = 0;
};

template <class Unit>
__device__ void CopyInBlock(const Unit* from, int count, Unit* to) {
  constexpr int kLoads = 3;  // A full band of packs is two turns.
  constexpr int kThreads = GatherBands::kThreads;
  for (const int first : Steps(static_cast<int>(threadIdx.x), count, kLoads * kThreads)) {
    Unit units[kLoads];
    for (int k = 0; k < kLoads; ++k) units[k] = from[std::min(first + k * kThreads, count - 1)];
    for (int k = 0; k < kLoads; ++k) {
      if (first + k * kThreads < count) to[first + k * kThreads] = units[k];
    }
  }
}

template <class Unit>
__global__ void __launch_bounds__(GatherBands::kThreads)
    GatherStagedKernel(const Unit* x, const GatherBands bands, const Indices indices, Unit* out) {
  using Wide = Pack<uint32_t>;
  constexpr int kLoads = 4;
  if (!indices.AreValid()) return;
  Unit* staged = DynamicShared<Unit>();
  const auto [first_row, thread_column] = bands.width.Divide(static_cast<int>(threadIdx.x));
  for (const int64_t tile : BlockRange(bands.tiles)) {
    const auto [band, chunk] = bands.chunks.Divide(tile);
    const int64_t top = band * bands.band;
    const auto rows = static_cast<int>(std::min<int64_t>(bands.rows - top, bands.band));
    const Unit* from = x + top * bands.row_units;
    const int units = rows * bands.row_units;
    const int packs = IsAligned(from) ? units / kPackLanes<Unit> : 0;
    const int done = packs * kPackLanes<Unit>;
    CopyInBlock(reinterpret_cast<const Wide*>(from), packs, DynamicShared<Wide>());
    CopyInBlock(from + done, units - done, staged + done);
    __syncthreads();

    const int left = static_cast<int>(chunk) * bands.chunk;
    const int right = first_row < bands.height ? std::min(left + bands.chunk, bands.columns) : 0;
    const int width = bands.width.value();
    for (const int first : Steps(left + thread_column, right, kLoads * width)) {
      int sources[kLoads];
      for (int k = 0; k < kLoads; ++k) {
        const auto [slice, unit] = bands.slice.Divide(std::min(first + k * width, right - 1));
        sources[k] = indices.At(slice) * bands.slice.value() + unit;
      }
#pragma unroll
      for (int k = 0; k < kLoads; ++k) {
        if (first + k * width >= right) break;
        int64_t to = (top + first_row) * bands.columns + (first + k * width);
#pragma unroll 1
        for (const int source : Steps(first_row * bands.row_units + sources[k], units,
                                      bands.height * bands.row_units)) {
          out[to] = staged[source];
          to += int64_t{bands.height} * bands.columns;
        }
      }
    }
    __syncthreads();
  }
}

inline void GatherStaged(const GPUContext& ctx, const GatherView& x, const Indices& indices,
                         const DenseTensor& out) {
  const GatherBands bands(x, indices.count);
  const Grid grid = {BlocksFor(ctx, bands.tiles), GatherBands::kThreads,
                     static_cast<size_t>(x.unit * bands.row_units * bands.band)};
  VisitBits(x.unit, [&]<class Unit>(TypeTag<Unit>) {
    if constexpr (sizeof(Unit) < kPackBytes) {
      Launch(ctx, GatherStagedKernel<Unit>, grid, reinterpret_cast<const Unit*>(x.data), bands,
             indices, static_cast<Unit*>(out.data()));
    }
  });
}

}  // namespace pten::gpu
