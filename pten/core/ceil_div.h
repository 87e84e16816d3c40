#pragma once

#include <cstdint>

#include "pten/core/macros.h"

namespace pten {

// For a >= 0 and b > 0. It cannot overflow.
PT_HOST_DEVICE constexpr int64_t CeilDiv(int64_t a, int64_t b) {
  return a / b + (a % b != 0 ? 1 : 0);
}

PT_HOST_DEVICE constexpr int64_t RoundUp(int64_t a, int64_t multiple) {
  return CeilDiv(a, multiple) * multiple;
}

}  // namespace pten
