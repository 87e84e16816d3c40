// Division that rounds down, as Python's `//` and `%` do. An integer that is divided by 0 gives 0.
#pragma once

#include <cmath>
#include <cstdint>
#include <type_traits>

#include "pten/kernels/funcs/numeric.h"

namespace pten::funcs {

template <class T>
struct Division {
  T quotient;
  T remainder;
};

// No vector instruction divides integers. A float with twice their bits cannot round a quotient up
// to the next whole number, so its floor is exact.
template <class T>
PT_HOST_DEVICE T FloorOfNarrowQuotient(T x, T y) {
  using Float = std::conditional_t<sizeof(T) == 4, double, float>;
  const Float quotient = std::floor(static_cast<Float>(x) / static_cast<Float>(y));
  const Float finite = y == 0 ? 0 : quotient;
  if constexpr (std::is_same_v<T, int32_t>) {
    return static_cast<T>(finite < 0x1p31 ? finite : -0x1p31);  // The lowest, by -1, wraps.
  } else {
    return static_cast<T>(static_cast<std::conditional_t<sizeof(T) == 4, T, int32_t>>(finite));
  }
}

template <class T>
PT_HOST_DEVICE T FloorOfWideQuotient(T x, T y) {
  if (y == 0) return 0;
  if constexpr (std::is_signed_v<T>) {
    if (y == -1) return Negate()(x);  // Which would trap for the lowest.
    return x / y - (x % y != 0 && (x < 0) != (y < 0) ? 1 : 0);
  } else {
    return x / y;
  }
}

template <class T>
PT_HOST_DEVICE Division<T> DivideDown(T x, T y) {
  if constexpr (std::is_integral_v<T>) {
    T quotient;
    if constexpr (sizeof(T) < 8) {
      quotient = FloorOfNarrowQuotient(x, y);
    } else {
      quotient = FloorOfWideQuotient(x, y);
    }
    return {quotient, y == 0 ? T(0) : Subtract()(x, Multiply()(quotient, y))};
  } else {
    // From the exact remainder, since x / y may round up to a whole number: 1 // 0.1 is 9.
    const T rest = std::fmod(x, y);
    const bool overshoots = rest != 0 && (rest < 0) != (y < 0);
    const T nearly = (x - rest) / y - (overshoots ? T(1) : T(0));
    const T below = std::floor(nearly);
    const T whole = nearly - below > T(0.5) ? below + 1 : below;
    // x / y has the sign of a zero quotient, and is the quotient by zero.
    return {y == 0 ? x / y : std::copysign(whole, x / y), overshoots ? rest + y : rest};
  }
}

struct FloorDivide {
  template <class T>
  PT_HOST_DEVICE T operator()(T x, T y) const {
    return DivideDown(x, y).quotient;
  }
};

struct Remainder {
  template <class T>
  PT_HOST_DEVICE T operator()(T x, T y) const {
    return DivideDown(x, y).remainder;
  }
};

}  // namespace pten::funcs
