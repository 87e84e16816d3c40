// Elementwise operators, as functions of one element. Halves arrive as float. A functor should not
// branch or call libm, so that the compiler can vectorise its loop.
#pragma once

#include <type_traits>

#include "pten/core/convert.h"
#include "pten/core/macros.h"

namespace pten::funcs {

template <class To>
struct Cast {
  template <class From>
  PT_HOST_DEVICE To operator()(From x) const {
    return Convert<To>(x);
  }
};

struct Add {
  template <class T>
  PT_HOST_DEVICE T operator()(T x, T y) const {
    if constexpr (std::is_same_v<T, bool>) {
      return x | y;
    } else if constexpr (std::is_integral_v<T>) {
      using Unsigned = std::make_unsigned_t<T>;  // Wraps, where signed overflow is undefined.
      return static_cast<T>(static_cast<Unsigned>(x) + static_cast<Unsigned>(y));
    } else {
      return x + y;
    }
  }
};

}  // namespace pten::funcs
