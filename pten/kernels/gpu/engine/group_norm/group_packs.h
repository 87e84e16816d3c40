// Measuring and mapping packs that all belong to one group.
#pragma once

#include <cstdint>

#include "pten/kernels/gpu/engine/group_norm/group_norm.h"
#include "pten/kernels/gpu/engine/group_norm/held_packs.h"

namespace pten::gpu {

// Whether packs tile each group. With planes a pack may span two channels, but no more.
template <class T>
bool GroupsHavePacks(const GroupNorm<T>& job) {
  if (job.x_has_pixels) return job.group_channels.value() % kPackLanes<T> == 0;
  return job.group_size() % kPackLanes<T> == 0 && job.pixels >= kPackLanes<T>;
}

template <class T, int kLanes>
__device__ void AddDeviations(const HeldPacks<T, kLanes>& held, double pivot,
                              funcs::Deviations* sums) {
  held.ForEach([&](int /*number*/, const Pack<T, kLanes>& pack) {
    for (const T element : pack.lanes) AddDeviation(element, pivot, sums);
  });
}

// The first `remaining` lanes belong to `channel`, and any others to the next.
template <class T, int kLanes>
__device__ Pack<T, kLanes> MapPlanePack(Pack<T, kLanes> pack, const GroupNorm<T>& job,
                                        const typename GroupNorm<T>::Map& map, int64_t channel,
                                        int remaining) {
  const auto head = job.ForChannel(map, channel);
  const auto tail = remaining < kLanes ? job.ForChannel(map, channel + 1) : head;
  for (int lane = 0; lane < kLanes; ++lane) {
    const auto own = lane == 0 || lane < remaining ? head : tail;
    pack[lane] = own(pack[lane]);
  }
  return pack;
}

// The lanes are channels, from `channel` on.
template <class T, int kLanes>
__device__ Pack<T, kLanes> MapPixelPack(Pack<T, kLanes> pack, const GroupNorm<T>& job,
                                        const typename GroupNorm<T>::Map& map, int64_t channel) {
  const auto weights = job.weight.template From<kLanes>(channel);
  const auto biases = job.bias.template From<kLanes>(channel);
  for (int lane = 0; lane < kLanes; ++lane) {
    pack[lane] = map.Then(weights[lane], biases[lane])(pack[lane]);
  }
  return pack;
}

}  // namespace pten::gpu
