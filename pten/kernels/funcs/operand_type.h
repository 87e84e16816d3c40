#pragma once

#include <cstdint>
#include <type_traits>

#include "pten/core/data_type.h"
#include "pten/kernels/funcs/elementwise.h"

namespace pten::funcs {

template <class Functor, class T>
constexpr auto OperandTag() {
  constexpr bool kIsSignedInteger = std::is_integral_v<T> && std::is_signed_v<T>;
  if constexpr (kIsSignedInteger && std::is_base_of_v<IgnoresSign, Functor>) {
    return TypeTag<std::make_unsigned_t<T>>();
  } else if constexpr (std::is_same_v<T, bool> && std::is_base_of_v<TestsForZero, Functor>) {
    return TypeTag<uint8_t>();
  } else {
    return TypeTag<T>();
  }
}

// The type whose kernel serves `T`: an unsigned integer, if the functor allows.
template <class Functor, class T>
using OperandType = typename decltype(OperandTag<Functor, T>())::type;

// `T`, once for each item of a pack.
template <class Item, class T>
using Each = std::conditional_t<true, T, Item>;

}  // namespace pten::funcs
