// The part of the elementwise engine that does not depend on the operator.
#pragma once

#include <span>

#include "pten/kernels/gpu/engine/walk/walk.h"

namespace pten::gpu {

// Calls `launch` for each piece of a walk that suits a sweep. `operands` is the output, allocated,
// and then inputs that broadcast to its shape. A transposed input is first copied into the output's
// order, so that no operator needs a kernel with tiles.
void RunElementLoop(const GPUContext& ctx, std::span<const DenseTensor* const> operands,
                    FunctionRef<void(const Walk&)> launch);

}  // namespace pten::gpu
