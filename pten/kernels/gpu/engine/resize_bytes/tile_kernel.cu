#include <algorithm>

#include "pten/kernels/gpu/engine/launch.h"
#include "pten/kernels/gpu/engine/resize_bytes/arithmetic.h"
#include "pten/kernels/gpu/engine/resize_bytes/tile_plan.h"
#include "pten/kernels/gpu/engine/resize_bytes/words.h"
#include "pten/kernels/gpu/engine/shared_memory.h"

namespace pten::gpu {
namespace {

[[maybe_unused]] constexpr int kResidentBlocks = 4;

struct Tile {
  __device__ Tile(const TilePlan& plan, int64_t index) {
    const auto [pixel_index, channel_tile] = plan.channel_tiles.Divide(index);
    const auto [row_index, pixel_tile] = plan.pixel_tiles.Divide(pixel_index);
    const auto [image, row_tile] = plan.row_tiles.Divide(row_index);
    const int64_t channel = channel_tile * plan.size.channels;
    top = static_cast<int>(row_tile) * plan.size.rows;
    left = static_cast<int>(pixel_tile) * plan.size.pixels;
    size = {std::min(plan.size.rows, plan.window_rows - top),
            std::min(plan.size.pixels, plan.window_pixels - left),
            static_cast<int>(std::min<int64_t>(plan.size.channels, plan.x.channels - channel))};

    first_row = plan.row_taps[top].first();
    end_row = plan.row_taps[top + size.rows - 1].first() + 2 * plan.row_taps.pairs;
    first_pixel = plan.column_taps[left].first();
    const int end_pixel =
        plan.column_taps[left + size.pixels - 1].first() + 2 * plan.column_taps.pairs;
    x_pixels = static_cast<int>(std::min<int64_t>(end_pixel, plan.x_width)) - first_pixel;
    x = plan.x.at(image, 0, first_pixel, channel);
    out = plan.out.at(image, top, left, channel);
    skew = plan.runs_align ? ByteInWord(x) : 0;
  }

  int top;
  int left;
  TileSize size;
  uint8_t* out;

  // What it reads. Staging starts `skew` bytes early, at a word.
  const uint8_t* x;
  int first_row;
  int end_row;
  int first_pixel;
  int x_pixels;
  int skew;
};

__device__ void Stage(const TilePlan& plan, const Tile& tile, int first_row, int octets,
                      Patch* staged) {
  const int runs = plan.staged_runs.count(tile.x_pixels, tile.size.channels);
  const int length = plan.staged_runs.length(tile.x_pixels, tile.size.channels);
  for (const int i : RangeInBlock(octets * plan.staged_columns / kWordBytes)) {
    const auto [octet_run, word] = plan.run_words.Divide(i);
    const auto [octet, run] = plan.row_runs.Divide(octet_run);
    const int first = word * kWordBytes - tile.skew;
    if (run >= runs || first >= length) continue;
    const int row = first_row + octet * kOctet;
    staged[i] = Transposed(ReadPatch(plan, tile.x + run * plan.staged_runs.stride,
                                     plan.row_offsets + row, first, length));
  }
}

// A slot that the tile lacks repeats a neighbour, so that the blend reads only what was written.
template <class Arithmetic>
__device__ void FilterRows(const TilePlan& plan, const Tile& tile, int octets, const Octet* staged,
                           typename Arithmetic::Filtered* filtered) {
  const auto [first_octet, slot] = plan.by_slots.Divide(static_cast<int>(threadIdx.x));
  const auto [outer, inner] = plan.slot_group.Divide(slot);
  const bool is_planar = plan.out_runs.kind == Runs::Kind::kPerChannel;
  const int pixel = std::min(is_planar ? inner : outer, tile.size.pixels - 1);
  const int channel = std::min(is_planar ? outer : inner, tile.size.channels - 1);

  const TapRecord taps = plan.column_taps[tile.left + pixel];
  const int step = plan.staged_runs.pixel_step;
  staged += (taps.first() - tile.first_pixel) * step + channel * plan.staged_runs.channel_step +
            tile.skew;
  for (const int octet : Steps(first_octet, octets, plan.by_slots.Quotient(kTileThreads))) {
    const int first = octet * plan.staged_columns;
    const auto values = Arithmetic::Filter(plan, staged + first, step, taps);
    for (int i = 0; i < kOctet; ++i) {
      filtered[(octet * kOctet + i) * plan.slots + slot] =
          static_cast<typename Arithmetic::Filtered>(values[i]);
    }
  }
}

// The threads of a row are in one warp, and realign its bytes through `blended`.
template <class Arithmetic>
__device__ void BlendRows(const TilePlan& plan, const Tile& tile,
                          const typename Arithmetic::Filtered* filtered, Octet* blended) {
  const auto [first_row, slot] = plan.by_slots.Divide(static_cast<int>(threadIdx.x) * kOctet);
  const auto [run, thread] = plan.run_threads.Divide(slot / kOctet);
  const Runs& runs = plan.out_runs;
  const bool has_run = run < runs.count(tile.size.pixels, tile.size.channels);
  const int end_row = has_run ? tile.size.rows : 0;
  const int rows_at_once = plan.by_slots.Quotient(kTileThreads * kOctet);

  blended += threadIdx.x;
  uint8_t* to = tile.out + run * runs.stride + first_row * plan.out.row_stride;
  const RunWriter write(reinterpret_cast<const uint8_t*>(blended - thread), to,
                        runs.length(tile.size.pixels, tile.size.channels), thread,
                        plan.run_threads.value());
  for (const int turn : Steps(0, tile.size.rows, rows_at_once)) {
    const int row = turn + first_row;
    if (row < end_row) {
      const TapRecord taps = plan.row_taps[tile.top + row];
      const int first = (taps.first() - tile.first_row) * plan.slots + slot;
      *blended = Narrowed(Arithmetic::Blend(plan, filtered + first, taps));
    }
    __syncwarp();
    if (row < end_row) write(to);
    __syncwarp();
    to += rows_at_once * plan.out.row_stride;
  }
}

template <class Arithmetic>
__global__ void __launch_bounds__(kTileThreads, kResidentBlocks)
    ResizeTiles(const __grid_constant__ TilePlan plan) {
  PT_SHARED(blended, Octet[kTileThreads]);
  auto* filtered = DynamicShared<typename Arithmetic::Filtered>();
  auto* staged = reinterpret_cast<Patch*>(DynamicShared<uint8_t>() + plan.filtered_bytes);

  for (const int64_t index : BlockRange(plan.tiles)) {
    const Tile tile(plan, index);
    for (const int row : Steps(tile.first_row, tile.end_row, plan.staged_octets * kOctet)) {
      const int octets = std::min(plan.staged_octets, (tile.end_row - row + kOctet - 1) / kOctet);
      Stage(plan, tile, row, octets, staged);
      __syncthreads();
      FilterRows<Arithmetic>(plan, tile, octets, reinterpret_cast<const Octet*>(staged),
                             filtered + (row - tile.first_row) * plan.slots);
      __syncthreads();
    }
    BlendRows<Arithmetic>(plan, tile, filtered, blended);
  }
}

auto KernelFor(funcs::ByteArithmetic arithmetic, WeightFormat format) {
  using enum funcs::ByteArithmetic;
  using enum WeightFormat;
  if (arithmetic == kOpenCVLinear) return &ResizeTiles<OpenCVLinear>;
  if (arithmetic == kOpenCVCubic) return &ResizeTiles<OpenCVCubic>;
  if (arithmetic == kOpenCVArea) return &ResizeTiles<OpenCVArea>;
  if (format == kOnePair) return &ResizeTiles<BytePasses<kOnePair>>;
  if (format == kUnsignedPairs) return &ResizeTiles<BytePasses<kUnsignedPairs>>;
  if (format == kSignedPairs) return &ResizeTiles<BytePasses<kSignedPairs>>;
  return &ResizeTiles<BytePasses<kSplitPairs>>;
}

}  // namespace

void LaunchTiles(const GPUContext& ctx, funcs::ByteArithmetic arithmetic, WeightFormat format,
                 const TilePlan& plan) {
  const int shared_bytes = plan.filtered_bytes + plan.staged_octets * kOctet * plan.staged_columns;
  Launch(ctx, KernelFor(arithmetic, format),
         {BlocksFor(ctx, plan.tiles), kTileThreads, static_cast<size_t>(shared_bytes)}, plan);
}

}  // namespace pten::gpu
