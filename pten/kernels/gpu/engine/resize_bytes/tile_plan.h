// A tile is some rows, pixels and channels of one output image. Its block goes through three steps:
//
//  1. Stage input rows in shared memory, transposed so that a column's octet of rows is 8 bytes.
//  2. Filter them. A thread keeps one slot, which is a channel of an output pixel. The first two
//     steps repeat until shared memory holds every filtered row that the tile needs.
//  3. Blend those rows, an octet of slots to a thread, and write them in aligned words.
//
// Either pass thus gets one tap of eight outputs in one load, and those share their weights. Slots
// are in the output's order, so a change from interleaved to planar costs nothing.
#pragma once

#include <cuda_runtime.h>

#include <cstdint>

#include "pten/backends/gpu/gpu_context.h"
#include "pten/kernels/funcs/byte_resize.h"
#include "pten/kernels/gpu/engine/divisor.h"
#include "pten/kernels/gpu/engine/resize_bytes/byte_view.h"
#include "pten/kernels/gpu/engine/resize_bytes/tile_taps.h"

namespace pten::gpu {

inline constexpr int kTileThreads = 256;

inline constexpr int kWordBytes = 4;

struct TileSize {
  int rows;
  int pixels;
  int channels;
};

// One row of a tile, as runs of evenly spaced bytes.
struct Runs {
  enum class Kind : uint8_t { kOne, kPerChannel, kPerPixel };

  __host__ __device__ int count(int pixels, int channels) const {
    if (kind == Kind::kOne) return 1;
    return kind == Kind::kPerChannel ? channels : pixels;
  }

  __host__ __device__ int length(int pixels, int channels) const {
    if (kind == Kind::kOne) return pixels * channels;
    return kind == Kind::kPerChannel ? pixels : channels;
  }

  Kind kind;

  // In the tensor.
  int64_t stride;
  int64_t byte_stride;

  // In shared memory.
  int pitch;
  int pixel_step;
  int channel_step;
};

struct TilePlan {
  ByteView x;    // From the first pixel that the window needs.
  ByteView out;  // From the window's corner.
  int64_t x_width;

  // Whole words may be read anywhere from the lowest byte of `x` to its highest.
  const uint8_t* x_begin;
  const uint8_t* x_end;

  const int64_t* row_offsets;
  TapTable row_taps;
  TapTable column_taps;
  funcs::Descale filter_descale;
  funcs::Descale blend_descale;
  float area_scale;

  int window_rows;
  int window_pixels;
  TileSize size;
  Divisor<int64_t> channel_tiles;
  Divisor<int64_t> pixel_tiles;
  Divisor<int64_t> row_tiles;
  int64_t tiles;

  Runs staged_runs;
  bool runs_align;  // Whether those of a tile all begin at the same byte of a word.
  Divisor<int> run_words;
  Divisor<int> row_runs;
  int staged_columns;
  int staged_octets;

  Runs out_runs;
  int slots;  // A power of two, from an octet to the threads of a block.
  Divisor<int> by_slots;
  Divisor<int> run_threads;
  Divisor<int> slot_group;  // The slots of a channel if the output is planar, else of a pixel.
  int filtered_bytes;
};

void LaunchTiles(const GPUContext& ctx, funcs::ByteArithmetic arithmetic, WeightFormat format,
                 const TilePlan& plan);

}  // namespace pten::gpu
