// Resizes uint8 images in the fixed-point arithmetic of OpenCV, Pillow or PyTorch.
#pragma once

#include "pten/backends/cpu/cpu_context.h"
#include "pten/core/dense_tensor.h"
#include "pten/infermeta/resize_options.h"

namespace pten::cpu {

// ResizeBytesWith, in pten/kernels/byte_images.h, gives the terms.
bool ResizeBytes(const CPUContext& ctx, const DenseTensor& x, const InterpolateOptions& options,
                 const DenseTensor& out);

}  // namespace pten::cpu
