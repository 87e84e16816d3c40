// A thread places the window of a point and blends it for many channels, 16 bytes at a time where
// those are adjacent. x is read in place, because a sparse grid touches little of it.
#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <type_traits>

#include "pten/core/kernel_registry.h"
#include "pten/infermeta/sampling.h"
#include "pten/kernels/gpu/engine/grid_sample/schedule.h"
#include "pten/kernels/gpu/engine/grid_sample/window.h"
#include "pten/kernels/gpu/engine/store_channels.h"

namespace pten::gpu {
namespace {

template <class Element, class T = ComputeType<Element>>
struct Sampling {
  // Those of a flat image end in 0.
  __device__ void ReadCoordinates(int64_t point, int rank, T (&coordinates)[3]) const {
    const auto read = [&](const auto* values) {
#pragma unroll
      for (int i = 0; i < 3; ++i) {
        coordinates[i] = i < rank ? static_cast<T>(values[point * rank + i]) : 0;
      }
    };
    if constexpr (kIsHalf<Element>) {
      if (grid_is_half) return read(static_cast<const Element*>(grid));
    }
    read(static_cast<const T*>(grid));
  }

  GridShape<T> shape;
  const void* grid;
  bool grid_is_half;
  int64_t out_point_stride;
  int64_t out_channel_stride;
};

// Enough registers for all the loads of a window. Left to itself, the compiler saves registers by
// waiting for each load in turn.
[[maybe_unused]] constexpr int BlocksPerMultiprocessor(int lanes, GridMode mode, int rank) {
  if (lanes == 1 || mode == GridMode::kNearest) return 4;
  return mode == GridMode::kBicubic ? 2 : rank == 3 ? 3 : 4;
}

// Nearest has so little to do that one kernel serves both ranks.
template <class Element, int kLanes, GridMode kMode, int kRank>
__global__ void __launch_bounds__(kBlockThreads, BlocksPerMultiprocessor(kLanes, kMode, kRank))
    BlendWindows(const __grid_constant__ Sampling<Element> job,
                 const __grid_constant__ GridSchedule schedule, const Element* __restrict__ x,
                 Element* __restrict__ out) {
  const GridShape<float>& shape = job.shape;
  const auto channels = static_cast<int32_t>(shape.channels);
  const auto stride = static_cast<int32_t>(shape.channel_stride);
  const auto out_stride = static_cast<int32_t>(job.out_channel_stride);
  const int32_t step = kLanes << schedule.team_bits;
  const auto member = static_cast<int32_t>(threadIdx.x & ((1U << schedule.team_bits) - 1));
  for (const int32_t task : BlockRange(schedule.tasks)) {
    const auto [block, group] = schedule.groups.Divide(task);
    const int32_t point = schedule.order.PointAt(block * (kBlockThreads >> schedule.team_bits) +
                                                 (threadIdx.x >> schedule.team_bits));
    if (point < 0) continue;
    float coordinates[3];
    job.ReadCoordinates(point, kMode == GridMode::kNearest ? shape.rank : kRank, coordinates);
    const Window<kMode, kRank> window(shape.axes, coordinates);

    const auto [image, own_point] = schedule.image_points.Divide(point);
    const int32_t source = image * static_cast<int32_t>(shape.image_stride);
    const int32_t target =
        (point - own_point) * channels + own_point * static_cast<int32_t>(job.out_point_stride);
    const int32_t first = group * schedule.group_channels;
    const int32_t end = first + std::min(schedule.group_channels, channels - first);
#pragma unroll 1
    for (int32_t channel = first + member * kLanes; channel < end; channel += step) {
      StoreChannels(window.template Blend<kLanes>(x, source + channel * stride), out,
                    target + channel * out_stride, out_stride);
    }
  }
}

// For float64, 64-bit offsets and empty images. Each point has a team of threads, which are
// adjacent if the channels of the result are.
template <class Element, class T = ComputeType<Element>>
__global__ void __launch_bounds__(kBlockThreads)
    BlendPoints(const __grid_constant__ Sampling<Element> job, Divisor<int64_t> team,
                Divisor<int64_t> points, const Element* x, Element* out) {
  const GridShape<T>& shape = job.shape;
  for (const int64_t i : ThreadRange(shape.images * shape.points * team.value())) {
    const auto [rest, inner] = (shape.channels_last ? team : points).Divide(i);
    const auto [image, outer] = (shape.channels_last ? points : team).Divide(rest);
    const int64_t point = shape.channels_last ? outer : inner;
    T coordinates[3];
    job.ReadCoordinates(image * shape.points + point, shape.rank, coordinates);
    const funcs::GridPoint<T> taps(shape.axes, shape.rank, coordinates);
    Element* target = out + image * shape.points * shape.channels + point * job.out_point_stride;
    for (int64_t channel = shape.channels_last ? inner : outer; channel < shape.channels;
         channel += team.value()) {
      const Element* plane = x + image * shape.image_stride + channel * shape.channel_stride;
      T sum = 0;
      taps.ForEachTap([&](int64_t offset, T weight) {
        const auto pixel = static_cast<T>(plane[offset]);
        sum = shape.axes[0].mode == GridMode::kNearest ? pixel : std::fma(weight, pixel, sum);
      });
      target[channel * job.out_channel_stride] = static_cast<Element>(sum);
    }
  }
}

bool FitsWindows(const GPUContext& ctx, const GridShape<float>& shape) {
  int64_t reach = (shape.images - 1) * std::abs(shape.image_stride) +
                  (shape.channels - 1) * std::abs(shape.channel_stride);
  for (const funcs::GridAxis<float>& axis : shape.axes) {
    if (axis.size == 0 || !FitsNarrowIndex(ctx, axis.size)) return false;
    reach += (axis.size - 1) * std::abs(axis.stride);
  }
  // Patches that overhang the grid stay below twice its points.
  const int64_t results = shape.images * shape.points * std::max<int64_t>(shape.channels, 2);
  return FitsNarrowIndex(ctx, std::max(reach, results));
}

template <class Element>
bool MovesPacks(const Sampling<Element>& job, const Element* x, const Element* out) {
  const GridShape<float>& shape = job.shape;
  int64_t steps = shape.channels | shape.image_stride;
  for (const funcs::GridAxis<float>& axis : shape.axes) steps |= axis.stride;
  return shape.channel_stride == 1 && steps % kPackLanes<Element> == 0 && IsAligned(x) &&
         (job.out_channel_stride != 1 || IsAligned(out));
}

template <class Element, int kLanes>
void LaunchWindows(const GPUContext& ctx, const Sampling<Element>& job, int64_t grid_cols,
                   const Element* x, Element* out) {
  using enum GridMode;
  const GridMode mode = job.shape.axes[0].mode;
  auto* kernel = job.shape.rank == 2 ? BlendWindows<Element, kLanes, kBilinear, 2>
                                     : BlendWindows<Element, kLanes, kBilinear, 3>;
  if (mode == kNearest) kernel = BlendWindows<Element, kLanes, kNearest, 3>;
  if (mode == kBicubic) kernel = BlendWindows<Element, kLanes, kBicubic, 2>;
  const GridSchedule schedule(ctx, job.shape, grid_cols, sizeof(Element), kLanes);
  Launch(ctx, kernel, {schedule.blocks}, job, schedule, x, out);
}

template <class Element>
void LaunchPoints(const GPUContext& ctx, const Sampling<Element>& job, const Element* x,
                  Element* out) {
  constexpr int64_t kChannelsPerThread = 8;
  const auto& shape = job.shape;
  const int64_t team = CeilDiv(shape.channels, kChannelsPerThread);
  Launch(ctx, BlendPoints<Element>, GridFor(ctx, shape.images * shape.points * team), job,
         Divisor<int64_t>(team), Divisor<int64_t>(shape.points), x, out);
}

}  // namespace

template <class T, class Context>
void GridSampleKernel(const Context& ctx, const DenseTensor& x, const DenseTensor& grid,
                      GridMode mode, GridPadding padding_mode, bool align_corners,
                      DataLayout /*data_format*/, DenseTensor* out) {
  T* results = ctx.template Alloc<T>(out);
  if (out->numel() == 0) return;
  const T* pixels = x.strided_data<T>();
  const GridShape<ComputeType<T>> shape(x, mode, padding_mode, align_corners, *out);
  const Sampling<T> job = {.shape = shape,
                           .grid = grid.data(),
                           .grid_is_half = kIsHalf<T> && grid.dtype() == x.dtype(),
                           .out_point_stride = shape.channels_last ? shape.channels : 1,
                           .out_channel_stride = shape.channels_last ? 1 : shape.points};
  if constexpr (!std::is_same_v<T, double>) {
    if (FitsWindows(ctx, shape)) {
      const auto launch =
          MovesPacks(job, pixels, results) ? LaunchWindows<T, kPackLanes<T>> : LaunchWindows<T, 1>;
      return launch(ctx, job, grid.dims()[shape.rank], pixels, results);
    }
  }
  LaunchPoints(ctx, job, pixels, results);
}

}  // namespace pten::gpu

PT_REGISTER_KERNEL(grid_sample, GPU, ALL_LAYOUT, pten::gpu::GridSampleKernel, pten::FloatTypes) {
  kernel->InputAt(0).AcceptStrides();
}
