// A thread's few adjacent floats, such as a point or a box, as their compute type. They take one
// access where their number and their address allow.
#pragma once

#include <array>
#include <bit>

#include "pten/kernels/gpu/engine/pack.h"

namespace pten::gpu {

template <int kCount, class Element>
__device__ std::array<ComputeType<Element>, kCount> LoadRecord(const Element* from) {
  static_assert(std::has_single_bit(unsigned{kCount}));
  Pack<Element, kCount> pack;
  if (IsAligned(from, alignof(decltype(pack)))) {
    pack = Load<kCount>(from);
  } else {
    for (int i = 0; i < kCount; ++i) pack[i] = from[i];
  }
  std::array<ComputeType<Element>, kCount> values;
  for (int i = 0; i < kCount; ++i) values[i] = pack[i];
  return values;
}

template <int kCount, class Element>
__device__ void StoreRecord(const ComputeType<Element> (&values)[kCount], Element* to) {
  if constexpr (std::has_single_bit(unsigned{kCount})) {
    if (IsAligned(to, alignof(Pack<Element, kCount>))) {
      Pack<Element, kCount> pack;
      for (int i = 0; i < kCount; ++i) pack[i] = Element(values[i]);
      return Store(pack, to);
    }
  }
  for (int i = 0; i < kCount; ++i) to[i] = Element(values[i]);
}

}  // namespace pten::gpu
