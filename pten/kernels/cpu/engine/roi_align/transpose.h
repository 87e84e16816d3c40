// Turns planes into pixels and back.
#pragma once

#include <cstdint>

#include "pten/backends/cpu/simd_target.h"
#include "pten/kernels/cpu/engine/tiles.h"

namespace pten::cpu {

// Column i of `from`, which has `extent`, becomes row i of `to`. The rows of both are packed.
using Transposer = void (*)(const Patch& from, const Patch& to, Extent extent);

// For elements of 2, 4 or 8 bytes.
Transposer TransposerFor(SimdTarget target, int64_t element_size);

}  // namespace pten::cpu
