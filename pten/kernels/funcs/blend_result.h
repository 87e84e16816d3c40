// The type in which a dtype is blended, and the way back to an integer.
#pragma once

#include <cmath>
#include <cstdint>
#include <limits>

#include "pten/core/data_type.h"
#include "pten/core/macros.h"

namespace pten::funcs {

constexpr DataType BlendTypeOf(DataType dtype) {
  const size_t widest_in_float32 = IsInteger(dtype) ? 1 : 4;
  return SizeOf(dtype) <= widest_in_float32 ? DataType::FLOAT32 : DataType::FLOAT64;
}

enum class IntegerRounding : uint8_t { kToNearest, kTowardZero };

// Gives a value in [low, high] that a cast, which truncates, turns into the right integer.
struct BeforeTruncation {
  IntegerRounding rounding;
  double low;
  double high;

  template <class Integer>
  PT_HOST_DEVICE static BeforeTruncation To(IntegerRounding rounding) {
    using Limits = std::numeric_limits<Integer>;
    return {rounding, static_cast<double>(Limits::min()), static_cast<double>(Limits::max())};
  }

  template <class T>
  PT_HOST_DEVICE T operator()(T value) const {
    // A blend of 255 with 255 can fall a few last places short, and must not become 254.
    constexpr T kRoundingError = sizeof(T) == 4 ? 0x1p-20 : 0x1p-49;
    const T margin = Clamp<T>(value * kRoundingError, -0.25, 0.25);
    const T result =
        rounding == IntegerRounding::kToNearest ? std::nearbyint(value) : value + margin;
    return Clamp(result, static_cast<T>(low), static_cast<T>(high));
  }

 private:
  template <class T>
  PT_HOST_DEVICE static T Clamp(T value, T least, T most) {
    const T raised = value < least ? least : value;
    return raised > most ? most : raised;
  }
};

}  // namespace pten::funcs
