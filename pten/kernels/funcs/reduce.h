// Reductions, as an operation on two elements and its identity. The operation must be associative
// and commutative but for rounding, and should vectorise as an elementwise functor does.
#pragma once

#include <cstdint>
#include <limits>
#include <type_traits>

#include "pten/core/float16.h"
#include "pten/core/macros.h"
#include "pten/kernels/funcs/elementwise.h"

namespace pten::funcs {

struct Sum : Add {
  template <class T>
  PT_HOST_DEVICE static constexpr T Identity() {
    return T(0);
  }
};

struct Product : Multiply {
  template <class T>
  PT_HOST_DEVICE static constexpr T Identity() {
    return T(1);
  }
};

template <class T>
using BitsOf =
    std::conditional_t<sizeof(T) <= 2, std::conditional_t<sizeof(T) == 1, uint8_t, uint16_t>,
                       std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>>;

// Flipping bits changes an order: the sign bit reverses that of floats and makes unsigned integers
// signed, and all bits reverse that of integers. So this one functor finds the least and the
// greatest of either kind, if the engine flips what it reads and writes. See FlipFor.
struct Least {
  template <class T>
  PT_HOST_DEVICE static constexpr T Identity() {
    using Limits = std::numeric_limits<T>;
    return Limits::has_infinity ? Limits::infinity() : Limits::max();
  }

  template <class T>
  PT_HOST_DEVICE T operator()(T x, T y) const {
    const T one_way = x < y ? x : y;
    if constexpr (std::is_floating_point_v<T>) {
      // The two differ only for zeros of both signs, which give -0, and beside a NaN, which stays
      // one.
      const T other_way = y < x ? y : x;
      return pten::detail::BitCast<T>(pten::detail::BitCast<BitsOf<T>>(one_way) |
                                      pten::detail::BitCast<BitsOf<T>>(other_way));
    } else {
      return one_way;
    }
  }
};

template <class Functor>
inline constexpr bool kFlips = std::is_same_v<Functor, Least>;

// `x` as `Functor` sees it, and back.
template <class Functor, class T>
PT_HOST_DEVICE T Flipped(T x, [[maybe_unused]] uint64_t flip) {
  if constexpr (kFlips<Functor> && std::is_arithmetic_v<T>) {
    return pten::detail::BitCast<T>(
        static_cast<BitsOf<T>>(pten::detail::BitCast<BitsOf<T>>(x) ^ flip));
  } else {
    return x;
  }
}

template <class T>
PT_HOST_DEVICE T Mean(T sum, int64_t count) {
  if constexpr (kIsComplex<T>) {
    return {Mean(sum.real, count), Mean(sum.imag, count)};
  } else {
    return sum / static_cast<T>(count);
  }
}

}  // namespace pten::funcs
