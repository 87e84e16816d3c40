// Resizes uint8 images in the fixed-point arithmetic of OpenCV, Pillow or PyTorch.
#pragma once

#include "pten/backends/gpu/gpu_context.h"
#include "pten/core/dense_tensor.h"
#include "pten/infermeta/resize_options.h"

namespace pten::gpu {

// ResizeBytesWith, in pten/kernels/byte_images.h, gives the terms.
bool ResizeBytes(const GPUContext& ctx, const DenseTensor& x, const InterpolateOptions& options,
                 const DenseTensor& out);

}  // namespace pten::gpu
