#pragma once

#include <algorithm>
#include <cstdint>
#include <type_traits>

#include "pten/core/float16.h"
#include "pten/kernels/gpu/engine/pack.h"

namespace pten::gpu {

// Calls `body` with the lanes of a pack as a constant: 16 bytes' worth if `packs`, and else one.
// A float64 is wide enough alone.
template <class T, class Body>
void WithLanes(bool packs, const Body& body) {
  constexpr int kLanes = std::is_same_v<T, double> ? 1 : kPackLanes<T>;
  packs ? body(std::integral_constant<int, kLanes>()) : body(std::integral_constant<int, 1>());
}

// The packs that a thread keeps in its registers: enough loads at once to hide their latency.
// They have the numbers first, first + step... below `end`, which is positive.
template <class T, int kLanes>
struct HeldPacks {
  // As many as leave a block of 1024 threads, with 64 registers each, room to compute.
  static constexpr int kCount = kLanes == 1 ? 8 : kIsHalf<T> ? 4 : 6;

  // As lanes, halves would take a register each.
  using Bits = std::conditional_t<kLanes == 1, T, Pack<uint32_t>>;

  // `offset_of` takes a number. Past the end the last pack is read again, which saves a branch.
  template <class Offsets>
  __device__ void LoadFrom(const T* x, const Offsets& offset_of) {
#pragma unroll
    for (int k = 0; k < kCount; ++k) {
      const int number = std::min(first + k * step, end - 1);
      packs[k] = *reinterpret_cast<const Bits*>(x + offset_of(number));
    }
  }

  // Calls `visit(number, pack)`.
  template <class Visitor>
  __device__ void ForEach(const Visitor& visit) const {
#pragma unroll
    for (int k = 0; k < kCount; ++k) {
      if (first + k * step < end) visit(first + k * step, Get(k));
    }
  }

  // The same for a `visit` that is too long to unroll. Registers cannot be indexed, so the packs
  // move up as in a queue, and are spent.
  template <class Visitor>
  __device__ void Drain(const Visitor& visit) {
    const int stop = std::min(first + kCount * step, end);
#pragma unroll 1
    for (int number = first; number < stop; number += step) {
      visit(number, Get(0));
#pragma unroll
      for (int k = 1; k < kCount; ++k) packs[k - 1] = packs[k];
    }
  }

  __device__ void Advance(int rounds) { first += rounds * kCount * step; }

  __device__ Pack<T, kLanes> Get(int k) const {
    return pten::detail::BitCast<Pack<T, kLanes>>(packs[k]);
  }

  int first;
  int step;
  int end;
  Bits packs[kCount] = {};
};

}  // namespace pten::gpu
