#pragma once

#include "pten/backends/cpu/cpu_context.h"
#include "pten/core/dense_tensor.h"

namespace pten::cpu {

// A contiguous copy of `image`, which is [1, H, W, C] over a few planes. It is faster than `Packed`
// where those are not in the cache.
DenseTensor PackPlanes(const CPUContext& ctx, const DenseTensor& image);

}  // namespace pten::cpu
