// Passes with any number of taps. The tensors have any strides, and dtypes with one blend type.
#pragma once

#include <cstdint>

#include "pten/backends/gpu/gpu_context.h"
#include "pten/core/dense_tensor.h"
#include "pten/kernels/funcs/blend_result.h"
#include "pten/kernels/gpu/engine/resize/tap_table.h"

namespace pten::gpu {

// The most that these functions allocate.
inline constexpr int64_t kMaxTableBytes = 4 << 20;

void BlendOnePass(const GPUContext& ctx, const DenseTensor& x, const Pass& pass,
                  funcs::IntegerRounding rounding, const DenseTensor& out);

// Gives the same bits as one pass after the other, with shared memory between them. Returns false,
// having done nothing, if that is too small or the dtypes are rare.
bool BlendTwoPasses(const GPUContext& ctx, const DenseTensor& x, const Pass& first,
                    const Pass& second, const DenseTensor& out);

}  // namespace pten::gpu
