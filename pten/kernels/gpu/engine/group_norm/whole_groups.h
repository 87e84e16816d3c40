// One kernel, in which a team of threads measures a group and maps it from its registers.
#pragma once

#include <algorithm>
#include <cstdint>

#include "pten/kernels/gpu/engine/group_norm/group_packs.h"
#include "pten/kernels/gpu/engine/group_norm/teams.h"

namespace pten::gpu {

// The largest team holds up to half of this. The rest it finds again in the cache.
inline constexpr int64_t kMaxWholeGroup = 1 << 16;

// A group as rows. A row is the pixels of one channel, or the group's channels of one pixel.
struct GroupRows {
  Divisor<int> length;
  int gap;  // From the end of one to the start of the next.

  // Of the element at `position` in the group.
  __device__ int Offset(int position) const { return length.Quotient(position) * gap + position; }
};

template <class T, int kLanes>
__global__ void __launch_bounds__(Teams::kMaxSize)
    WholeGroupsKernel(const GroupNorm<T> job, const Teams teams, const GroupRows rows, int rounds) {
  const auto offset_of = [&](int number) { return rows.Offset(number * kLanes); };
  teams.ForEach(job.group_count, [&](int64_t index) {
    const bool exists = index < job.group_count;
    const auto [sample, group] = job.groups.Divide(exists ? index : 0);
    const int64_t start = job.Start(sample, group);
    const T* x = job.x + start;
    HeldPacks<T, kLanes> held = {teams.member(), teams.size(),
                                 static_cast<int>(job.group_size()) / kLanes};

    funcs::Moments<double> moments;
#pragma unroll 1
    for (int pass = 0; pass < kMeasuringPasses<T>; ++pass) {
      // The rounds go backwards, so that the one left in the registers is full.
      held.Advance(rounds - 1);
      held.LoadFrom(x, offset_of);
      const double pivot = PivotAt(pass == 0 ? static_cast<ComputeType<T>>(*x) : moments.mean());
      funcs::Deviations sums = {};
#pragma unroll 1
      for (int round = rounds - 1;; --round) {
        AddDeviations(held, pivot, &sums);
        if (round == 0) break;
        held.Advance(-1);
        held.LoadFrom(x, offset_of);
      }
      moments = funcs::Moments<double>(pivot);
      moments.Set(teams.Sum(sums), job.group_size());
    }
    if (!exists) return;

    const auto map = job.Conclude(index, moments, teams.member() == 0);
    const int64_t channel = group * job.group_channels.value();
    while (true) {
      held.Drain([&](int number, const Pack<T, kLanes>& pack) {
        const auto [row, column] = rows.length.Divide(number * kLanes);
        Store(job.x_has_pixels
                  ? MapPixelPack(pack, job, map, channel + column)
                  : MapPlanePack(pack, job, map, channel + row, rows.length.value() - column),
              job.y + start + offset_of(number));
      });
      held.Advance(1);
      if (held.first >= held.end) break;
      held.LoadFrom(x, offset_of);
    }
  });
}

// A group has at most kMaxWholeGroup elements, within 2^31 of its first. y lies as x does.
template <class T>
void NormalizeWholeGroups(const GPUContext& ctx, const GroupNorm<T>& job) {
  const int64_t row = job.x_has_pixels ? job.group_channels.value() : job.pixels;
  const bool has_gaps = job.x_has_pixels && job.pixels > 1;
  const GroupRows rows = {Divisor<int>(row), has_gaps ? static_cast<int>(job.channels - row) : 0};
  WithLanes<T>(GroupsHavePacks(job), [&]<int kLanes>(std::integral_constant<int, kLanes>) {
    const int64_t packs = job.group_size() / kLanes;
    const int64_t threads = CeilDiv(packs, HeldPacks<T, kLanes>::kCount);
    // Four adjacent packs make an access to a short group worth its while.
    const int64_t adjacent = job.x_has_pixels ? row / kLanes : packs;
    const Teams teams(std::max(threads, std::min<int64_t>(adjacent, 4)));
    Launch(ctx, WholeGroupsKernel<T, kLanes>, teams.GridFor(ctx, job.group_count), job, teams, rows,
           CeilDiv(threads, teams.size()));
  });
}

}  // namespace pten::gpu
