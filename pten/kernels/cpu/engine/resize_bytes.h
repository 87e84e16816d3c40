// Resizes uint8 images in the fixed-point arithmetic of OpenCV, Pillow or PyTorch.
#pragma once

#include "pten/backends/cpu/cpu_context.h"
#include "pten/core/dense_tensor.h"
#include "pten/infermeta/resize_options.h"

namespace pten::cpu {

// Fills `out`, which is contiguous, not empty, and not of the same size as `x`, which may have any
// strides. Returns false, having done nothing, unless the convention's library has such a resize of
// bytes.
bool ResizeBytes(const CPUContext& ctx, const DenseTensor& x, const InterpolateOptions& options,
                 const DenseTensor& out);

}  // namespace pten::cpu
