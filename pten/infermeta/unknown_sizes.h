// Comparing sizes, of which some are not known until the graph runs.
#pragma once

#include <cstdint>

#include "pten/core/ddim.h"

namespace pten {

constexpr bool MayEqual(int64_t a, int64_t b) {
  return a == b || a == kUnknownDim || b == kUnknownDim;
}

// The size that both must have.
constexpr int64_t Known(int64_t a, int64_t b) { return a != kUnknownDim ? a : b; }

}  // namespace pten
