#pragma once

#include "pten/backends/cpu/cpu_context.h"
#include "pten/core/dense_tensor.h"

namespace pten::cpu {

// An axis of size 1 may have any stride, and counts as packed.
inline int64_t ByteStride(const DenseTensor& tensor, int axis) {
  const int64_t elements = tensor.dims()[axis] > 1 ? tensor.strides()[axis] : 1;
  return elements * static_cast<int64_t>(SizeOf(tensor.dtype()));
}

// A contiguous copy of `image`, which is [1, H, W, C] over a few planes. It is faster than `Packed`
// where those are not in the cache.
DenseTensor PackPlanes(const CPUContext& ctx, const DenseTensor& image);

}  // namespace pten::cpu
