// The points of all images form one list, which is cut into batches. A task places the windows of
// one batch, and blends them for a group of channels. See engine/windows.h.
#include <algorithm>
#include <array>
#include <cmath>
#include <new>
#include <optional>

#include "pten/core/ceil_div.h"
#include "pten/core/kernel_registry.h"
#include "pten/infermeta/sampling.h"
#include "pten/kernels/cpu/engine/copy.h"
#include "pten/kernels/cpu/engine/halves.h"
#include "pten/kernels/cpu/engine/windows.h"

namespace pten::cpu {
namespace {

// Placing costs as much as blending a channel or two, so it is worth repeating for this many.
constexpr int64_t kGroupPlanes = 64;

// Windows that are used once or a few times should stay in the L1 cache.
constexpr int64_t kPointsPerPlane = 256;

// The taps that are worth a thread.
constexpr int64_t kGrainTaps = 1 << 16;

template <class Element>
class Sampler {
 public:
  Sampler(const CPUContext& ctx, const DenseTensor& x, const DenseTensor& grid, GridMode mode,
          GridPadding padding, bool align_corners, const DenseTensor& out)
      : ctx_(ctx),
        rank_(x.dims().size() - 2),
        channels_last_(IsChannelsLast(out.layout())),
        images_(x.dims()[0]),
        channels_(x.dims()[channel_axis()]),
        points_(out.numel() / images_ / channels_),
        x_(x.strided_data<Element>()),
        image_stride_(x.numel() > 0 ? x.strides()[0] : 0),
        channel_stride_(x.numel() > 0 ? x.strides()[channel_axis()] : 0),
        grid_(grid.data()),
        widen_grid_(HalfCodecFor(ctx.simd_target(), grid.dtype()).widen),
        out_(out.data<Element>()),
        narrow_(HalfCodecFor(ctx.simd_target(), out.dtype()).narrow),
        copy_(PatchCopierFor(ctx.simd_target(), sizeof(Element))) {
    for (int i = 0; i < rank_; ++i) {
      const int axis = rank_ - i + (channels_last_ ? 0 : 1);
      axes_[i] = {x.dims()[axis], x.numel() > 0 ? x.strides()[axis] : 0, mode, padding,
                  align_corners};
    }
    loops_ = WindowLoopsFor<Element>(ctx.simd_target(), std::span(axes_, axes_ + rank_), channels_,
                                     channel_stride_);
  }

  void Run() const {
    const int64_t groups = loops_.by_pixel ? 1 : CeilDiv(channels_, kGroupPlanes);
    const int64_t planes = loops_.by_pixel ? 1 : CeilDiv(channels_, groups);
    const int64_t most = std::min(planes * kPointsPerPlane, Windows<T>::kCapacity);
    // A batch is whole images, or an equal part of one.
    const int64_t parts = CeilDiv(points_, most);
    const int64_t part_points = CeilDiv(CeilDiv(points_, parts), kMaxLanes) * kMaxLanes;
    const int64_t batch_images = std::max<int64_t>(most / points_, 1);
    const int64_t group_channels = CeilDiv(channels_, groups);

    int64_t taps = std::min(images_ * points_, most) * (std::min(group_channels, kGrainTaps) + 1);
    for (int i = 0; i < rank_; ++i) taps *= funcs::TapCount(axes_[i].mode);
    const int64_t tasks = CeilDiv(images_, batch_images) * groups * parts;
    ctx_.ParallelFor(tasks, CeilDiv(kGrainTaps, taps), [&](int64_t begin, int64_t end) {
      const DenseTensor memory(ctx_.allocator(), {DataType::UINT8, {sizeof(Scratch)}});
      auto* scratch = new (memory.data()) Scratch;
      for (int64_t task = begin; task < end; ++task) {
        RunTask(Range::Nth(task / parts / groups, batch_images, images_),
                Range::Nth(task / parts % groups, group_channels, channels_),
                Range::Nth(task % parts, part_points, points_), scratch);
      }
    });
  }

 private:
  using T = ComputeType<Element>;

  static constexpr int64_t kTileSize = kTileBytes / sizeof(T);

  struct Scratch {
    Windows<T> windows;
    T coordinates[Windows<T>::kCapacity * 3];
    T tile[kTileSize + kMaxLanes];
    uint16_t halves[kTileSize];
  };

  struct Range {
    static Range Nth(int64_t n, int64_t step, int64_t total) {
      return {n * step, std::min(step, total - n * step)};
    }
    int64_t first;
    int64_t size;
  };

  // Results, with a row for each point and a column for each channel.
  template <class Value>
  struct Table {
    Table Sub(int64_t point, int64_t channel) const {
      return {data + point * point_stride + channel * channel_stride, point_stride, channel_stride};
    }
    Value* data;
    int64_t point_stride;
    int64_t channel_stride;
  };

  int channel_axis() const { return channels_last_ ? rank_ + 1 : 1; }

  const T* CoordinatesOf(int64_t first_point, int64_t points, Scratch* scratch) const {
    if constexpr (kIsHalf<Element>) {
      if (widen_grid_ != nullptr) {
        const uint16_t* halves = static_cast<const uint16_t*>(grid_) + first_point * rank_;
        widen_grid_(halves, scratch->coordinates, points * rank_);
        return scratch->coordinates;
      }
    }
    return static_cast<const T*>(grid_) + first_point * rank_;
  }

  void RunTask(Range images, Range channels, Range points, Scratch* scratch) const {
    const int64_t count = images.size * points.size;
    const T* coordinates = CoordinatesOf(images.first * points_ + points.first, count, scratch);
    if (loops_.place != nullptr) loops_.place(axes_, coordinates, count, &scratch->windows);
    for (int64_t i = 0; i < images.size; ++i) {
      const int64_t image = images.first + i;
      const BlendJob<Element> job = {
          .axes = axes_,
          .image = x_ + image * image_stride_ + channels.first * channel_stride_,
          .channel_stride = channel_stride_,
          .channels = channels.size,
          .windows = &scratch->windows,
          .first_point = i * points.size,
          .points = points.size};
      const Table<Element> whole = {out_ + image * points_ * channels_,
                                    channels_last_ ? channels_ : 1, channels_last_ ? 1 : points_};
      const Table<Element> out = whole.Sub(points.first, channels.first);
      if constexpr (!kIsHalf<Element>) {
        const bool fits = loops_.by_pixel ? out.channel_stride == 1
                                          : out.point_stride == 1 && points.size >= kMaxLanes;
        if (fits) {
          Blend(job, coordinates, out);
          continue;
        }
      }
      BlendInTiles(job, coordinates, out, scratch);
    }
  }

  void Blend(BlendJob<Element> job, const T* coordinates, Table<T> out) const {
    job.out = out.data;
    job.out_stride = loops_.by_pixel ? out.point_stride : out.channel_stride;
    const bool has_loops = loops_.blend != nullptr;
    if (has_loops && loops_.blend(job)) return;
    for (int64_t i = 0; i < job.points; ++i) {
      std::optional<funcs::GridPoint<T>> point;
      for (int64_t channel = 0; channel < job.channels; ++channel) {
        T& result = *out.Sub(i, channel).data;
        if (has_loops && std::isfinite(result)) continue;
        if (!point) point.emplace(axes_, rank_, coordinates + (job.first_point + i) * rank_);
        result = point->Sample(job.image + channel * channel_stride_);
      }
    }
  }

  // For results that must be narrowed or transposed on their way out.
  void BlendInTiles(const BlendJob<Element>& job, const T* coordinates, Table<Element> out,
                    Scratch* scratch) const {
    const int64_t tile_channels = CeilDiv(job.channels, CeilDiv(job.channels, kGroupPlanes));
    const int64_t tile_points = kTileSize / tile_channels / kMaxLanes * kMaxLanes;
    for (int64_t point = 0; point < job.points; point += tile_points) {
      for (int64_t next = 0; next < job.channels; next += tile_channels) {
        const int64_t channel = std::min(next, job.channels - tile_channels);
        BlendJob<Element> part = job;
        part.image += channel * channel_stride_;
        part.channels = tile_channels;
        part.first_point += point;
        part.points = std::min(tile_points, job.points - point);
        const Table<T> tile = {scratch->tile, loops_.by_pixel ? part.channels : 1,
                               loops_.by_pixel ? 1 : part.points};
        Blend(part, coordinates, tile);
        Table<Element> from = {reinterpret_cast<Element*>(scratch->tile), tile.point_stride,
                               tile.channel_stride};
        if constexpr (kIsHalf<Element>) {
          narrow_(scratch->tile, scratch->halves, part.points * part.channels);
          from.data = reinterpret_cast<Element*>(scratch->halves);
        }
        copy_(PatchOf(from), PatchOf(out.Sub(point, channel)),
              channels_last_ ? Extent{part.points, part.channels}
                             : Extent{part.channels, part.points});
      }
    }
  }

  Patch PatchOf(Table<Element> table) const {
    constexpr int64_t kSize = sizeof(Element);
    Patch patch = {reinterpret_cast<std::byte*>(table.data), table.point_stride * kSize,
                   table.channel_stride * kSize};
    if (!channels_last_) std::swap(patch.row_stride, patch.col_stride);
    return patch;
  }

  const CPUContext& ctx_;
  const int rank_;
  const bool channels_last_;
  const int64_t images_;
  const int64_t channels_;
  const int64_t points_;  // Of one image.
  const Element* x_;
  const int64_t image_stride_;
  const int64_t channel_stride_;
  const void* grid_;
  const decltype(HalfCodec::widen) widen_grid_;
  Element* out_;
  const decltype(HalfCodec::narrow) narrow_;
  const PatchCopier copy_;
  funcs::GridAxis<T> axes_[3];
  WindowLoops<Element> loops_;
};

}  // namespace

template <class T, class Context>
void GridSampleKernel(const Context& ctx, const DenseTensor& x, const DenseTensor& grid,
                      GridMode mode, GridPadding padding_mode, bool align_corners,
                      DataLayout /*data_format*/, DenseTensor* out) {
  ctx.Alloc(out);
  if (out->numel() == 0) return;
  Sampler<T>(ctx, x, grid, mode, padding_mode, align_corners, *out).Run();
}

}  // namespace pten::cpu

PT_REGISTER_KERNEL(grid_sample, CPU, ALL_LAYOUT, pten::cpu::GridSampleKernel, pten::FloatTypes) {
  kernel->InputAt(0).AcceptStrides();
}
