// With channels last an image is read twice: once to measure all its groups, and once to map them.
#include <algorithm>
#include <span>

#include "pten/kernels/cpu/engine/copy.h"
#include "pten/kernels/cpu/engine/group_norm/group_norm.h"
#include "pten/kernels/cpu/engine/group_norm/pixel_moments.h"
#include "pten/kernels/cpu/engine/outer_grain.h"
#include "pten/kernels/cpu/engine/prefetch.h"
#include "pten/kernels/scratch.h"

namespace pten::cpu {
namespace {

// In bytes, at most: the moments, the sums and the maps of a float64 group of one channel.
constexpr int64_t kScratchPerColumn = 96;

template <class F>
struct Image {
  std::byte* x;
  std::byte* y;
  std::span<const funcs::Affine<F>> standardisers;  // For each group.
};

template <class F>
void MapToPixels(const CPUContext& ctx, const GroupNorm<F>& job, const PixelRows& rows,
                 const Image<F>& image) {
  const Scratch<F> columns(ctx, 3 * rows.width);
  const ColumnMaps<F> maps = {&columns[0], &columns[rows.width], &columns[2 * rows.width]};
  for (int64_t channel = 0; const funcs::Affine<F> standardiser : image.standardisers) {
    for (const int64_t end = channel + job.group_channels; channel < end; ++channel) {
      const funcs::Affine<F> map = job.parameters.After(standardiser, channel);
      maps.pivot[channel] = map.pivot;
      maps.scale[channel] = map.scale;
      maps.shift[channel] = map.shift;
    }
  }
  for (F* values : {maps.pivot, maps.scale, maps.shift}) rows.Repeat(values);

  job.ParallelWrite(ctx, rows.length, rows.chunk, [&](int64_t begin, int64_t end) {
    rows.ForEach(begin, end, [&](int64_t first, Extent extent) {
      job.loops.map_columns(image.x + job.Bytes(first), image.y + job.Bytes(first), extent, maps,
                            job.may_stream);
    });
  });
}

// Each band of pixels is transposed a tile at a time into the L1 cache, and mapped from there.
template <class F>
void MapToPlanes(const CPUContext& ctx, const GroupNorm<F>& job, const Image<F>& image) {
  constexpr int64_t kLeastRunBytes = 4 * kCacheLine;
  const int64_t channels = job.channels();
  const int64_t run_bytes =
      std::max<int64_t>(kTileBytes / channels / kLeastRunBytes, 1) * kLeastRunBytes;
  const int64_t band_pixels = run_bytes / job.element_size;
  const int64_t tile_channels = kTileBytes / run_bytes;
  const PatchCopier copy = PatchCopierFor(ctx.simd_target(), static_cast<size_t>(job.element_size));
  const Patch x = {image.x, job.element_size, job.Bytes(channels)};
  const Patch y = {image.y, job.Bytes(job.pixels), job.element_size};

  const int64_t grain = CeilDiv(kGrainBytes, run_bytes * channels) * band_pixels;
  job.ParallelWrite(ctx, job.pixels, grain, [&](int64_t pixel, int64_t end) {
    alignas(kCacheLine) std::byte buffer[kTileBytes];
    const Patch tile = {buffer, run_bytes, job.element_size};
    for (; pixel < end; pixel += band_pixels) {
      const int64_t cols = std::min(band_pixels, end - pixel);
      for (int64_t first = 0; first < channels; first += tile_channels) {
        const int64_t last = std::min(first + tile_channels, channels);
        copy(x.Sub(first, pixel), tile, {last - first, cols});
        // The next band is fetched in order, a tile's worth at a time.
        const int64_t next = job.Bytes((pixel + cols) * channels) + first * run_bytes;
        const int64_t stop = std::min(next + (last - first) * run_bytes, job.Bytes(end * channels));
        Prefetch<Cache::kL2>(image.x, next, stop - next);

        for (int64_t channel = first, group = first / job.group_channels; channel < last; ++group) {
          const int64_t rows = std::min(last, (group + 1) * job.group_channels) - channel;
          job.loops.map_rows(tile.Sub(channel - first, 0), y.Sub(channel, pixel), {rows, cols},
                             image.standardisers[group], job.parameters.From(channel),
                             job.may_stream);
          channel += rows;
        }
      }
    }
  });
}

}  // namespace

template <class F>
void NormalizePixels(const CPUContext& ctx, const GroupNorm<F>& job, bool y_has_planes) {
  const PixelRows rows(job.pixels, job.channels());
  const int64_t bytes = job.Bytes(rows.length);
  // A thread takes enough images to outweigh its scratch space.
  const int64_t grain =
      std::max(OuterGrain(ctx, job.batch, bytes), CeilDiv(kScratchPerColumn * rows.width, bytes));
  ctx.ParallelFor(job.batch, grain, [&](int64_t n, int64_t end) {
    const PixelMoments<F> moments(ctx, job, rows);
    const Scratch<funcs::Affine<F>> standardisers(ctx, job.groups);
    for (; n < end; ++n) {
      const Image<F> image = {job.x + n * bytes, job.y + n * bytes, standardisers};
      moments.Measure(image.x);
      for (int64_t group = 0; group < job.groups; ++group) {
        const Patch elements = {image.x + job.Bytes(group * job.group_channels),
                                job.Bytes(rows.channels)};
        standardisers[group] = job.Conclude(n * job.groups + group, moments[group], elements,
                                            {job.pixels, job.group_channels});
      }
      y_has_planes ? MapToPlanes(ctx, job, image) : MapToPixels(ctx, job, rows, image);
    }
  });
}

template void NormalizePixels(const CPUContext&, const GroupNorm<float>&, bool);
template void NormalizePixels(const CPUContext&, const GroupNorm<double>&, bool);

}  // namespace pten::cpu
