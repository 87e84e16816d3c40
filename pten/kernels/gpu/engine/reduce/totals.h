// Between memory and the running totals that a thread keeps in registers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "pten/core/float16.h"
#include "pten/kernels/funcs/reduce.h"
#include "pten/kernels/gpu/engine/element_types.h"
#include "pten/kernels/gpu/engine/pack.h"

namespace pten::gpu {

// A thread asks for this many terms of a total before it waits for the first.
inline constexpr int kTermsInFlight = 4;

// For __launch_bounds__. Left to aim at a full multiprocessor, the compiler saves registers by
// waiting for each load before the next.
inline constexpr int kResidentBlocks = 4;

template <class Functor, class T, int kCount>
__device__ Pack<T, kCount> Identities() {
  Pack<T, kCount> pack;
  for (T& lane : pack.lanes) lane = T(Functor::template Identity<ComputeType<T>>());
  return pack;
}

template <class Functor>
struct JoinEach {
  template <class T, int kCount>
  __device__ Pack<T, kCount> operator()(Pack<T, kCount> a, const Pack<T, kCount>& b) const {
    for (int k = 0; k < kCount; ++k) a[k] = Functor()(a[k], b[k]);
    return a;
  }
};

template <class Functor, class T, int kCount>
__device__ Pack<T, kCount> Flipped(Pack<T, kCount> pack, uint64_t flip) {
  for (T& lane : pack.lanes) lane = funcs::Flipped<Functor>(lane, flip);
  return pack;
}

// Elements of type `T` as they lie in memory, or if they do not `exist`, what `flip` makes
// identities. The load is then predicated and not branched round, so that several can be in flight.
template <class Functor, class T, int kCount>
__device__ Pack<Stored<T>, kCount> LoadTerms(const std::byte* address, bool exist = true,
                                             uint64_t flip = 0) {
  Pack<Stored<T>, kCount> terms;
  const auto identity = funcs::Flipped<Functor>(Functor::template Identity<ComputeType<T>>(), flip);
  for (auto& term : terms.lanes) term = Stored<T>(identity);
  if constexpr (kCount == 1) {
    // A complex number may not be aligned as a Pack is.
    if (exist) terms[0] = *reinterpret_cast<const Stored<T>*>(address);
  } else {
    // As words, or the compiler would take them apart inside the condition.
    constexpr int kWords = sizeof(terms) / sizeof(uint32_t);
    auto words = detail::BitCast<Pack<uint32_t, kWords>>(terms);
    if (exist) words = Load<kWords>(reinterpret_cast<const uint32_t*>(address));
    terms = detail::BitCast<decltype(terms)>(words);
  }
  return terms;
}

// Casts terms of type `From` to `To`, and gives them in its compute type.
template <class From, class To, int kCount>
__device__ Pack<ComputeType<To>, kCount> AsTotals(const Pack<Stored<From>, kCount>& terms) {
  using Total = ComputeType<To>;
  Pack<Total, kCount> totals;
  for (int k = 0; k < kCount; ++k) {
    totals[k] = funcs::Cast<Total>()(static_cast<ComputeType<From>>(terms[k]));
    if constexpr (kIsHalf<To> && !std::is_same_v<From, To>) totals[k] = Total(To(totals[k]));
  }
  return totals;
}

// `to` is aligned for all of them.
template <class T, class Total, int kCount>
__device__ void StoreTotals(const Pack<Total, kCount>& totals, std::byte* to) {
  if constexpr (kCount == 1) {
    *reinterpret_cast<T*>(to) = T(totals[0]);
  } else {
    Pack<T, kCount> elements;
    for (int k = 0; k < kCount; ++k) elements[k] = T(totals[k]);
    Store(elements, reinterpret_cast<T*>(to));
  }
}

}  // namespace pten::gpu
