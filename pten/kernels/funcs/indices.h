// Indices that come from a tensor. A negative one counts from the end of its axis.
#pragma once

#include <cstdint>

#include "pten/core/macros.h"

namespace pten::funcs {

// Negative unless -size <= index < size, so that a bitwise or checks many at once. It cannot
// overflow.
PT_HOST_DEVICE constexpr int64_t IndexSlack(int64_t index, int64_t size) {
  return size - 1 - (index ^ (index >> 63));
}

// From [-size, size) to [0, size), without a branch that mixed signs would defeat.
PT_HOST_DEVICE constexpr int64_t WrapIndex(int64_t index, int64_t size) {
  return index + (size & (index >> 63));
}

}  // namespace pten::funcs
