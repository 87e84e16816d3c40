// Resizes uint8 images in the fixed-point arithmetic of OpenCV, Pillow or PyTorch.
#pragma once

#include "pten/backends/cpu/cpu_context.h"
#include "pten/core/dense_tensor.h"
#include "pten/infermeta/resize_options.h"

namespace pten::cpu {

// Fills `out`, which is contiguous and not empty, and whose layout says where the channels of both
// tensors are. `x` may have any strides. The caller has dealt with a resize that is a plain copy.
// Returns false, having done nothing, unless the convention's library has such a resize of bytes.
bool ResizeBytes(const CPUContext& ctx, const DenseTensor& x, const InterpolateOptions& options,
                 const DenseTensor& out);

}  // namespace pten::cpu
