// A task places the windows of a batch of points, and blends them for a group of channels: see
// engine/grid_sample/windows.h. The loops follow the memory of x, which is never repacked, because
// a sparse grid reads little of it. Results that belong in the other order go through a tile.
#include <algorithm>
#include <bit>
#include <cmath>
#include <optional>

#include "pten/core/ceil_div.h"
#include "pten/core/kernel_registry.h"
#include "pten/infermeta/sampling.h"
#include "pten/kernels/cpu/engine/copy.h"
#include "pten/kernels/cpu/engine/grid_sample/windows.h"
#include "pten/kernels/cpu/engine/halves.h"
#include "pten/kernels/cpu/engine/row_gather.h"
#include "pten/kernels/grid_shape.h"
#include "pten/kernels/scratch.h"

namespace pten::cpu {
namespace {

// Placing costs less than blending one plane, so it is cheap to repeat for each group of this many.
constexpr int64_t kGroupPlanes = 16;

// The most results of one task, unless a pixel is very long.
constexpr int64_t kTaskValues = 1 << 15;

// This many make a tile about square.
constexpr int64_t kTileChannels = 64;

// The taps that are worth a thread.
constexpr int64_t kGrainTaps = 1 << 16;

struct Range {
  // The `n`th of the ranges of `step` that cover [0, total).
  static Range Nth(int64_t n, int64_t step, int64_t total) {
    return {n * step, std::min(step, total - n * step)};
  }

  int64_t first;
  int64_t size;
};

template <class Element, class T>
T SamplePoint(const funcs::GridPoint<T>& point, const std::byte* plane) {
  return point.Sample(reinterpret_cast<const Element*>(plane));
}

// T is the type of the arithmetic. A Patch of results has a row a point and a column a channel.
template <class T>
class Sampler {
 public:
  // Out of line, so that the three dtypes that compute in float share it.
  [[gnu::noinline]] Sampler(const CPUContext& ctx, const DenseTensor& x, const DenseTensor& grid,
                            const GridShape<T>& shape, const DenseTensor& out)
      : ctx_(ctx),
        rank_(shape.rank),
        channels_last_(shape.channels_last),
        images_(shape.images),
        channels_(shape.channels),
        points_(shape.points),
        element_size_(ElementSize(x.dtype())),
        x_(x.unchecked_data()),
        grid_(grid.unchecked_data()),
        out_(out.unchecked_data()),
        grid_codec_(HalfCodecFor(ctx.simd_target(), grid.dtype())),
        out_codec_(HalfCodecFor(ctx.simd_target(), out.dtype())),
        image_stride_(shape.image_stride * element_size_),
        channel_stride_(shape.channel_stride * element_size_),
        axes_(shape.axes) {
    // The result and what it is read from are about equally large, and share the cache.
    streams_ = out.numel() * element_size_ >= kStreamingBytes / 2 &&
               (std::bit_cast<int64_t>(out_) | channels_ * element_size_) % kCacheLine == 0;
  }

  template <class Element>
  void Run() {
    const int64_t packed_channels = channel_stride_ == element_size_ ? channels_ : 1;
    loops_ =
        WindowLoopsFor<Element, T>(ctx_.simd_target(), {axes_, axes_ + rank_}, packed_channels);
    sample_ = SamplePoint<Element, T>;
    RunTasks();
  }

 private:
  static constexpr int64_t kTileSize = kTileBytes / sizeof(T);

  struct Buffers {
    Windows<T> windows;
    T coordinates[Windows<T>::kCapacity * 3];
    T tile[kTileSize + kMaxLanes];
    uint16_t halves[kTileSize];
  };

  void RunTasks() const {
    const int64_t groups = loops_.by_pixel ? 1 : CeilDiv(channels_, kGroupPlanes);
    const int64_t group_channels = CeilDiv(channels_, groups);
    const int64_t vectors = std::clamp<int64_t>(kTaskValues / group_channels / kMaxLanes, 1,
                                                Windows<T>::kCapacity / kMaxLanes);
    const int64_t most = vectors * kMaxLanes;
    // A batch is whole images, or an equal part of one.
    const int64_t parts = CeilDiv(points_, most);
    const int64_t part_points = RoundUp(CeilDiv(points_, parts), kMaxLanes);
    const int64_t batch_images = std::max<int64_t>(most / points_, 1);

    int64_t taps = std::min(images_ * points_, most) * (std::min(group_channels, kGrainTaps) + 1);
    for (int i = 0; i < rank_; ++i) taps *= funcs::TapCount(axes_[i].mode);
    const int64_t tasks = CeilDiv(images_, batch_images) * groups * parts;
    ctx_.ParallelFor(tasks, CeilDiv(kGrainTaps, taps), [&](int64_t begin, int64_t end) {
      const Scratch<Buffers> buffers(ctx_, 1);
      for (int64_t task = begin; task < end; ++task) {
        RunTask(Range::Nth(task / parts / groups, batch_images, images_),
                Range::Nth(task / parts % groups, group_channels, channels_),
                Range::Nth(task % parts, part_points, points_), buffers.data());
      }
    });
  }

  const T* CoordinatesOf(int64_t first_point, int64_t points, Buffers* buffers) const {
    if constexpr (std::is_same_v<T, float>) {
      if (grid_codec_.widen != nullptr) {
        const auto* halves = reinterpret_cast<const uint16_t*>(grid_);
        grid_codec_.widen(halves + first_point * rank_, buffers->coordinates, points * rank_);
        return buffers->coordinates;
      }
    }
    return reinterpret_cast<const T*>(grid_) + first_point * rank_;
  }

  Patch OutputOf(int64_t image) const {
    std::byte* data = out_ + image * points_ * channels_ * element_size_;
    return channels_last_ ? Patch{data, channels_ * element_size_, element_size_}
                          : Patch{data, element_size_, points_ * element_size_};
  }

  void RunTask(Range images, Range channels, Range points, Buffers* buffers) const {
    const int64_t count = images.size * points.size;
    const T* coordinates = CoordinatesOf(images.first * points_ + points.first, count, buffers);
    if (loops_.place != nullptr) loops_.place(axes_, coordinates, count, &buffers->windows);
    for (int64_t i = 0; i < images.size; ++i) {
      const int64_t image = images.first + i;
      BlendJob<T> job = {.axes = axes_,
                         .image = x_ + image * image_stride_ + channels.first * channel_stride_,
                         .channel_stride = channel_stride_,
                         .channels = channels.size,
                         .windows = &buffers->windows,
                         .first_point = i * points.size,
                         .points = points.size};
      const Patch out = OutputOf(image).Sub(points.first, channels.first);
      const bool suits_loops = loops_.by_pixel
                                   ? out.col_stride == element_size_
                                   : out.row_stride == element_size_ && points.size >= kMaxLanes;
      if (suits_loops && out_codec_.narrow == nullptr) {
        job.streams = streams_;
        Blend(job, coordinates, out);
      } else {
        BlendInTiles(job, coordinates, out, buffers);
      }
    }
  }

  // By the loops if there are any, and what they leave undone point by point.
  void Blend(const BlendJob<T>& job, const T* coordinates, Patch out) const {
    const bool has_loops = loops_.blend != nullptr;
    if (has_loops && loops_.blend(job, loops_.by_pixel ? out : Transposed(out))) return;
    for (int64_t i = 0; i < job.points; ++i) {
      std::optional<funcs::GridPoint<T>> point;
      for (int64_t channel = 0; channel < job.channels; ++channel) {
        T& result = *reinterpret_cast<T*>(out.at(i, channel));
        if (has_loops && std::isfinite(result)) continue;
        if (!point) point.emplace(axes_, rank_, coordinates + (job.first_point + i) * rank_);
        result = sample_(*point, job.image + channel * channel_stride_);
      }
    }
  }

  // Where the loops put the results of `job` in a buffer of elements of `size` bytes.
  Patch TileOf(const BlendJob<T>& job, void* buffer, int64_t size) const {
    auto* data = static_cast<std::byte*>(buffer);
    return loops_.by_pixel ? Patch{data, job.channels * size, size}
                           : Patch{data, size, job.points * size};
  }

  // For results that are narrowed or transposed on their way out. All tiles have equally many
  // channels, so the last overlaps the one before and is never too narrow for a vector.
  void BlendInTiles(const BlendJob<T>& job, const T* coordinates, Patch out,
                    Buffers* buffers) const {
    const PatchCopier copy = PatchCopierFor(ctx_.simd_target(), static_cast<size_t>(element_size_));
    BlendJob<T> part = job;
    part.channels = CeilDiv(job.channels, CeilDiv(job.channels, kTileChannels));
    const int64_t tile_points = kTileSize / part.channels / kMaxLanes * kMaxLanes;
    for (int64_t point = 0; point < job.points; point += tile_points) {
      part.first_point = job.first_point + point;
      part.points = std::min(tile_points, job.points - point);
      for (int64_t next = 0; next < job.channels; next += part.channels) {
        const int64_t channel = std::min(next, job.channels - part.channels);
        part.image = job.image + channel * channel_stride_;
        Patch tile = TileOf(part, buffers->tile, sizeof(T));
        Blend(part, coordinates, tile);
        if constexpr (std::is_same_v<T, float>) {
          if (out_codec_.narrow != nullptr) {
            out_codec_.narrow(buffers->tile, buffers->halves, part.points * part.channels);
            tile = TileOf(part, buffers->halves, element_size_);
          }
        }
        if (channels_last_) {
          copy(tile, out.Sub(point, channel), {part.points, part.channels});
        } else {
          copy(Transposed(tile), Transposed(out.Sub(point, channel)), {part.channels, part.points});
        }
      }
    }
  }

  const CPUContext& ctx_;
  const int rank_;  // Of an image.
  const bool channels_last_;
  const int64_t images_;
  const int64_t channels_;
  const int64_t points_;  // Of one image.
  const int64_t element_size_;
  const std::byte* x_;
  const std::byte* grid_;
  std::byte* out_;
  const HalfCodec grid_codec_;
  const HalfCodec out_codec_;
  const int64_t image_stride_;  // These two are those of x, in bytes.
  const int64_t channel_stride_;
  const funcs::GridAxis<T>* axes_;
  bool streams_;
  WindowLoops<T> loops_;
  T (*sample_)(const funcs::GridPoint<T>& point, const std::byte* plane) = nullptr;
};

}  // namespace

template <class T, class Context>
void GridSampleKernel(const Context& ctx, const DenseTensor& x, const DenseTensor& grid,
                      GridMode mode, GridPadding padding_mode, bool align_corners,
                      DataLayout /*data_format*/, DenseTensor* out) {
  ctx.Alloc(out);
  if (out->numel() == 0) return;
  const GridShape<ComputeType<T>> shape(x, mode, padding_mode, align_corners, *out);
  Sampler<ComputeType<T>>(ctx, x, grid, shape, *out).template Run<T>();
}

}  // namespace pten::cpu

PT_REGISTER_KERNEL(grid_sample, CPU, ALL_LAYOUT, pten::cpu::GridSampleKernel, pten::FloatTypes) {
  kernel->InputAt(0).AcceptStrides();
}
