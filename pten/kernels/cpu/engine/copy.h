// The strided copy. It knows the size of an element, and not its dtype.
#pragma once

#include <cstddef>

#include "pten/backends/cpu/cpu_context.h"
#include "pten/core/dense_tensor.h"
#include "pten/kernels/cpu/engine/tiles.h"

namespace pten::cpu {

// Copies `from`, broadcast, into `to`. They have one dtype, and do not partly overlap.
void Copy(const CPUContext& ctx, const DenseTensor& from, const DenseTensor& to);

// The same along `axes`, whose strides are those of `to` and then `from`. `to` is not empty.
void Copy(const CPUContext& ctx, const DenseTensor& from, const DenseTensor& to,
          const WalkAxes& axes);

// A tile that stays in the L1 cache while it is transposed or buffered.
inline constexpr int64_t kTileBytes = 16 << 10;

// A tile that goes from tensor to tensor row by row needs no cache, and is as large as a grain.
inline constexpr int64_t kDirectTileBytes = kGrainBytes / 2;

using PatchCopier = void (*)(Patch from, Patch to, Extent extent);

PatchCopier PatchCopierFor(SimdTarget target, size_t element_size);

// A contiguous copy.
inline DenseTensor Packed(const CPUContext& ctx, const DenseTensor& tensor) {
  DenseTensor packed(ctx.allocator(), {tensor.dtype(), tensor.dims()});
  Copy(ctx, tensor, packed);
  return packed;
}

}  // namespace pten::cpu
