// Where both sides are halved, OpenCV's linear resize is the mean of four pixels. That needs no
// tables, and its loads can split the channels as they go.
#pragma once

#include "pten/kernels/cpu/engine/resize_bytes/resize_bytes.h"

namespace pten::cpu {

// As ResizeBytesInRuns. Returns false, having done nothing, for any other resize, and unless `x`
// has packed pixels and rows that fill a vector.
bool HalveInRuns(const CPUContext& ctx, const funcs::ByteResize& resize, const DenseTensor& x,
                 FunctionRef<void(const PixelRun&)> take);

}  // namespace pten::cpu
