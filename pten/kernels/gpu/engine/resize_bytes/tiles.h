#pragma once

#include "pten/backends/gpu/gpu_context.h"
#include "pten/core/dense_tensor.h"
#include "pten/kernels/funcs/byte_resize.h"

namespace pten::gpu {

// Whether the taps of an output fit in shared memory, with room to keep a block busy.
bool SuitsTiles(const funcs::ByteResize& resize);

// Runs both passes in one kernel. It takes each whole area to be complete.
void ResizeInTiles(const GPUContext& ctx, const funcs::ByteResize& resize, const DenseTensor& x,
                   const DenseTensor& out);

}  // namespace pten::gpu
