#pragma once

#include <cstdint>
#include <type_traits>

#include "pten/core/complex.h"
#include "pten/core/float16.h"
#include "pten/core/macros.h"

namespace pten {
namespace detail {

/// Truncates. C++ leaves NaN and values out of range undefined; here they give 0 and the limits.
template <class Integer, class Float>
PT_HOST_DEVICE Integer SaturatingCast(Float value) {
  constexpr auto kMax =
      static_cast<Integer>(~std::make_unsigned_t<Integer>{0} >> std::is_signed_v<Integer>);
  constexpr auto kMin = static_cast<Integer>(~kMax);
  // Both bounds are powers of two or zero, so they are exact in any float type.
  constexpr auto kLow = static_cast<Float>(kMin);
  constexpr auto kHigh = static_cast<Float>((kMax >> 1) + 1) * 2;
  const Float in_range = ((value > kLow) & (value < kHigh)) ? value : 0;
  const Integer limit = (value >= kHigh ? kMax : 0) | (value <= kLow ? kMin : 0);
  return static_cast<Integer>(in_range) | limit;
}

}  // namespace detail

/// Converts one element, by the rules that `cast` documents. Every input has a defined result.
template <class To, class From>
PT_HOST_DEVICE To Convert(From value) {
  if constexpr (std::is_same_v<To, From>) {
    return value;
  } else if constexpr (kIsHalf<From>) {
    return Convert<To>(float{value});
  } else if constexpr (std::is_same_v<To, bool>) {
    return value != From(0);
  } else if constexpr (kIsComplex<To> && !kIsComplex<From>) {
    return To(static_cast<typename To::value_type>(value));
  } else if constexpr (kIsComplex<From> && !kIsComplex<To>) {
    return Convert<To>(value.real);
  } else if constexpr (std::is_integral_v<To> && std::is_floating_point_v<From>) {
    // Narrow types wrap an int32, as they do in Paddle, PyTorch and NumPy: -1.0 gives uint8 255.
    using Wide = std::conditional_t<(sizeof(To) < 4), int32_t, To>;
    return static_cast<To>(detail::SaturatingCast<Wide>(value));
  } else {
    return static_cast<To>(value);
  }
}

}  // namespace pten
