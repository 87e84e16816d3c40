// Measuring groups that are spread over blocks. The shape alone decides where they are cut, and in
// which order the parts are added.
#pragma once

#include <cstdint>

#include "pten/kernels/gpu/engine/group_norm/group_norm.h"
#include "pten/kernels/gpu/engine/group_norm/teams.h"
#include "pten/kernels/scratch.h"

namespace pten::gpu {

// A sample's channels are cut into strips, which need not end where groups do, and each overlap of
// a group and a strip into chunks. From one overlap to the next the group or the strip goes up, so
// their sum numbers them, and the parts of a group lie together.
template <class T>
struct PartialSums {
  Divisor<int64_t> strip_channels;
  int64_t chunks;
  int64_t overlaps = 0;  // Of one sample, with some unused.
  funcs::Deviations* parts = nullptr;
  bool has_means = false;

  __device__ funcs::Deviations* Chunks(int64_t sample, int64_t group, int64_t strip) const {
    return parts + (sample * overlaps + group + strip) * chunks;
  }

  __device__ double Pivot(const GroupNorm<T>& job, int64_t sample, int64_t group) const {
    if (kMeasuringPasses < T >> 1 && has_means) {
      return PivotAt(job.mean[sample * job.groups.value() + group]);
    }
    return PivotAt(static_cast<ComputeType<T>>(job.x[job.Start(sample, group)]));
  }
};

template <class T>
__global__ void __launch_bounds__(Teams::kMaxSize)
    AddPartsKernel(const GroupNorm<T> job, const PartialSums<T> partial, const Teams teams,
                   typename GroupNorm<T>::Map* maps) {
  teams.ForEach(job.group_count, [&](int64_t index) {
    const bool exists = index < job.group_count;
    funcs::Moments<double> moments;
    funcs::Deviations sums = {};
    if (exists) {
      const auto [sample, group] = job.groups.Divide(index);
      moments = funcs::Moments<double>(partial.Pivot(job, sample, group));
      const int64_t width = job.group_channels.value();
      const int64_t first = partial.strip_channels.Quotient(group * width);
      const int64_t last = partial.strip_channels.Quotient((group + 1) * width - 1);
      const funcs::Deviations* parts = partial.Chunks(sample, group, first);
      const int64_t count = (last - first + 1) * partial.chunks;
#pragma unroll 1
      for (const int64_t i : Steps<int64_t>(teams.member(), count, teams.size())) sums += parts[i];
    }
    moments.Set(teams.Sum(sums), job.group_size());
    if (exists && teams.member() == 0) maps[index] = job.Conclude(index, moments, true);
  });
}

// Stores the statistics, and returns the map of each group. `sum_parts` queues a kernel that fills
// the PartialSums it is given.
template <class T, class SumParts>
Scratch<typename GroupNorm<T>::Map> MeasureInParts(const GPUContext& ctx, const GroupNorm<T>& job,
                                                   int64_t strip_channels, int64_t chunks,
                                                   const SumParts& sum_parts) {
  const int64_t overlaps = job.groups.value() + CeilDiv(job.channels, strip_channels) - 1;
  const Scratch<funcs::Deviations> parts(ctx, job.batch() * overlaps * chunks);
  Scratch<typename GroupNorm<T>::Map> maps(ctx, job.group_count);
  PartialSums<T> partial = {Divisor<int64_t>(strip_channels), chunks, overlaps, parts.data()};
  const Teams teams(CeilDiv(CeilDiv(job.group_channels.value(), strip_channels) * chunks, 2));
  for (int pass = 0; pass < kMeasuringPasses<T>; ++pass) {
    partial.has_means = pass > 0;
    sum_parts(partial);
    Launch(ctx, AddPartsKernel<T>, teams.GridFor(ctx, job.group_count), job, partial, teams,
           maps.data());
  }
  return maps;
}

}  // namespace pten::gpu
