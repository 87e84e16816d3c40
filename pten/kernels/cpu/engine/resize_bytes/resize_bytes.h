// Resizes uint8 images in the fixed-point arithmetic of OpenCV, Pillow or PyTorch.
#pragma once

#include <cstdint>

#include "pten/backends/cpu/cpu_context.h"
#include "pten/core/dense_tensor.h"
#include "pten/core/function_ref.h"
#include "pten/infermeta/resize_options.h"
#include "pten/kernels/cpu/engine/tiles.h"
#include "pten/kernels/funcs/byte_resize.h"

namespace pten::cpu {

// ResizeBytesWith, in pten/kernels/byte_images.h, gives the terms.
bool ResizeBytes(const CPUContext& ctx, const DenseTensor& x, const InterpolateOptions& options,
                 const DenseTensor& out);

// Some channels of adjacent pixels of an image.
struct PixelRun {
  int64_t image, row, col, channel;  // Of the first.
  Patch pixels;                      // Its rows are channels.
  Extent extent;
};

// For a kernel that goes on with the resized pixels while they are in the cache. Each is in one
// run, which `take` gets on any thread. `x` is [N, H, W, C], and `resize` is OpenCV's linear to a
// size.
void ResizeBytesInRuns(const CPUContext& ctx, const funcs::ByteResize& resize, const DenseTensor& x,
                       FunctionRef<void(const PixelRun&)> take);

}  // namespace pten::cpu
