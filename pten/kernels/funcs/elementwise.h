// Elementwise operators, as functions of one element. Halves arrive as float. A functor should not
// branch or call a function that is not an instruction, so that the compiler can vectorise its
// loop.
#pragma once

#include <cmath>
#include <cstdint>
#include <type_traits>

#include "pten/core/convert.h"
#include "pten/core/macros.h"

namespace pten::funcs {

// The base of a functor that gives the same bits for signed and unsigned integers, so that a
// backend need compile only one of each pair.
struct IgnoresSign {};

// The base of one that only asks whether an operand is zero, so that it can take a bool as a byte.
struct TestsForZero : IgnoresSign {};

// `x` in a type whose arithmetic wraps, since signed overflow is undefined. That includes the int
// to which C++ would promote a uint16_t.
template <class T>
PT_HOST_DEVICE auto Wrapping(T x) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<std::make_unsigned_t<decltype(+x)>>(x);
  } else {
    return x;
  }
}

template <class To>
struct Cast {
  template <class From>
  PT_HOST_DEVICE To operator()(From x) const {
    if constexpr (std::is_floating_point_v<From> && std::is_integral_v<To> && sizeof(To) < 4 &&
                  !std::is_same_v<To, bool>) {
      // As Convert in fewer steps, since only the low bits of the int32 count: its upper limit has
      // those of -1, and its lower limit those of 0.
      const From above = x > From(-0x1p31) ? x : 0;
      return static_cast<To>(static_cast<int32_t>(x >= From(0x1p31) ? -1 : above));
    } else {
      return Convert<To>(x);
    }
  }
};

struct Add : IgnoresSign {
  template <class T>
  PT_HOST_DEVICE T operator()(T x, T y) const {
    return static_cast<T>(Wrapping(x) + Wrapping(y));
  }
  PT_HOST_DEVICE bool operator()(bool x, bool y) const { return x | y; }
};

struct Subtract : IgnoresSign {
  template <class T>
  PT_HOST_DEVICE T operator()(T x, T y) const {
    return static_cast<T>(Wrapping(x) - Wrapping(y));
  }
};

struct Multiply : IgnoresSign {
  template <class T>
  PT_HOST_DEVICE T operator()(T x, T y) const {
    return static_cast<T>(Wrapping(x) * Wrapping(y));
  }
  PT_HOST_DEVICE bool operator()(bool x, bool y) const { return x & y; }
};

struct Divide {
  template <class T>
  PT_HOST_DEVICE T operator()(T x, T y) const {
    return x / y;
  }
};

struct Square : IgnoresSign {
  template <class T>
  PT_HOST_DEVICE T operator()(T x) const {
    return Multiply()(x, x);
  }
};

struct Floor : IgnoresSign {
  template <class T>
  PT_HOST_DEVICE T operator()(T x) const {
    if constexpr (std::is_integral_v<T>) {
      return x;
    } else {
      return std::floor(x);
    }
  }
};

template <bool kIfEqual>
struct Equality : IgnoresSign {
  template <class T>
  PT_HOST_DEVICE bool operator()(T x, T y) const {
    return (x == y) == kIfEqual;
  }
};
using Equal = Equality<true>;
using NotEqual = Equality<false>;

struct LogicalAnd : TestsForZero {
  template <class T>
  PT_HOST_DEVICE bool operator()(T x, T y) const {
    const bool first = x != T(0);
    const bool second = y != T(0);
    return first & second;
  }
  // Masks are the common case, and a minimum spares them one of the two comparisons.
  PT_HOST_DEVICE bool operator()(uint8_t x, uint8_t y) const { return (x < y ? x : y) != 0; }
};

struct LogicalNot : TestsForZero {
  template <class T>
  PT_HOST_DEVICE bool operator()(T x) const {
    return x == T(0);
  }
};

struct Where {
  template <class T>
  PT_HOST_DEVICE T operator()(bool condition, T x, T y) const {
    return condition ? x : y;
  }
  template <class T>
  PT_HOST_DEVICE complex<T> operator()(bool condition, complex<T> x, complex<T> y) const {
    return {condition ? x.real : y.real, condition ? x.imag : y.imag};
  }
};

}  // namespace pten::funcs
