// The copy of an input that is packed along another axis than the output.
#pragma once

#include <cstddef>
#include <cstdint>

#include "pten/kernels/gpu/engine/walk/walk.h"

namespace pten::gpu {

// Whether `operand` is transposed, in planes that are large enough for tiles to pay.
bool NeedsTiles(const Walk& walk, size_t operand, int64_t element_size);

// For one piece whose input needs tiles. The elements are aligned to their size.
void CopyInTiles(const GPUContext& ctx, const Walk& walk, int64_t element_size);

}  // namespace pten::gpu
