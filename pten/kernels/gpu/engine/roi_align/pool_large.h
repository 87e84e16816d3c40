// Pools the boxes for which the tables have no room. A block takes a few channels of one bin, and
// each thread a rectangle of its samples, whose weights it works out as it goes. Sums are float64,
// since nothing bounds their length.
#pragma once

#include <algorithm>
#include <cstdint>

#include "pten/kernels/gpu/engine/roi_align/pooling.h"
#include "pten/kernels/gpu/engine/roi_align/tables.h"
#include "pten/kernels/gpu/engine/warp.h"

namespace pten::gpu {

inline constexpr int kLargeLanes = 4;
using LargeValues = Pack<double, kLargeLanes>;

struct PartialPool {
  __device__ explicit PartialPool(bool takes_max) {
    for (double& value : values.lanes) value = funcs::InitialOfBin<double>(takes_max, false);
  }

  __device__ void Add(bool takes_max, const funcs::PixelWeights& weights,
                      const LargeValues& pixel) {
    weights.ForEachTap(takes_max, [&](double weight) {
#pragma unroll
      for (int lane = 0; lane < kLargeLanes; ++lane) {
        values[lane] = TakeIn(takes_max, values[lane], weight, pixel[lane]);
      }
    });
  }

  LargeValues values;
  bool has_zero_term = false;
};

// Across one row of `lanes` planes. Out of line, since the walk over the rows calls it four times.
template <class Element, class T>
[[gnu::noinline]] __device__ PartialPool PoolLine(const Pooling<Element>& job,
                                                  funcs::RoiAxis<T> side, int64_t col,
                                                  funcs::SampleRange samples, const Element* line,
                                                  int lanes) {
  PartialPool pool(job.geometry.takes_max);
  pool.has_zero_term = side.ForEachPixel(col, samples, [&](const funcs::PixelWeights& weights) {
    const Element* first = line + weights.pixel * job.col_stride;
    LargeValues pixel = {};
#pragma unroll
    for (int lane = 0; lane < kLargeLanes; ++lane) {
      if (lane < lanes) pixel[lane] = static_cast<T>(first[lane * job.channel_stride]);
    }
    pool.Add(job.geometry.takes_max, weights, pixel);
  });
  return pool;
}

// This thread's part of a bin.
template <class Element, class T>
__device__ LargeValues PoolPart(const Pooling<Element>& job, const funcs::RoiBox<T>& sides,
                                int64_t bin, const Element* planes, int lanes) {
  const bool takes_max = job.geometry.takes_max;
  const int64_t row = bin / job.geometry.cols.bins;
  const int64_t col = bin % job.geometry.cols.bins;
  const int64_t width = std::min(sides.x.samples(), job.geometry.cols.pixels);
  int across = 1;
  while (across < kBlockThreads && across < width) across *= 2;
  const auto thread = static_cast<int>(threadIdx.x);
  const funcs::SampleRange rows = sides.y.PartOf(row, thread / across, kBlockThreads / across);
  const funcs::SampleRange cols = sides.x.PartOf(col, thread % across, across);

  PartialPool pool(takes_max);
  const bool has_zero_row =
      sides.y.ForEachPixel(row, rows, [&](const funcs::PixelWeights& weights) {
        const PartialPool line =
            PoolLine(job, sides.x, col, cols, planes + weights.pixel * job.row_stride, lanes);
        pool.Add(takes_max, weights, line.values);
        pool.has_zero_term = line.has_zero_term;
      });
  if (has_zero_row || pool.has_zero_term) {
    for (double& value : pool.values.lanes) value = TakeIn(takes_max, value, 0.0, 0.0);
  }
  return pool.values;
}

template <class Element, class T = ComputeType<Element>>
__global__ void __launch_bounds__(kBlockThreads, 1)
    PoolLargeBins(const __grid_constant__ Pooling<Element> job, const LargeBox* list,
                  const int32_t* count) {
  const int64_t bins = job.bins();
  const int64_t groups = CeilDiv(job.channels, kLargeLanes);
  for (const int64_t task : BlockRange(*count * bins * groups)) {
    const LargeBox large = list[task / groups / bins];
    const int64_t bin = task / groups % bins;
    const int64_t channel = task % groups * kLargeLanes;
    const auto lanes = static_cast<int>(std::min(job.channels - channel, int64_t{kLargeLanes}));
    const LargeValues parts =
        PoolPart(job, funcs::RoiBox<T>(job.geometry, job.corners + int64_t{4} * large.box), bin,
                 job.x + large.image * job.image_stride + channel * job.channel_stride, lanes);
    Element* results = job.out + large.box * bins * job.channels + bin * job.out_bin_stride;
#pragma unroll 1
    for (int lane = 0; lane < lanes; ++lane) {
      const double pooled = BlockReduce(parts[lane], [&](double a, double b) {
        return TakeIn(job.geometry.takes_max, a, 1.0, b);
      });
      if (threadIdx.x == 0) {
        results[(channel + lane) * job.out_channel_stride] = static_cast<Element>(pooled);
      }
    }
  }
}

// Only the device knows how many there are. Mostly there are none, so the grid is kept small.
template <class Element, class T>
void PoolLargeBoxes(const GPUContext& ctx, const Pooling<Element>& job, const Tables<T>& tables) {
  const int64_t most_tasks = job.boxes * job.bins() * CeilDiv(job.channels, kLargeLanes);
  const unsigned blocks = BlocksFor(ctx, std::min(most_tasks, CeilDiv(ctx.max_blocks(), 64)));
  Launch(ctx, PoolLargeBins<Element>, {blocks}, job, tables.large, tables.large_count);
}

}  // namespace pten::gpu
