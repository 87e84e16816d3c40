// Matrix products on cuBLAS, which is opened at first use.
#pragma once

#include "pten/backends/gpu/gpu_context.h"
#include "pten/core/dense_tensor.h"
#include "pten/kernels/matrix_products.h"

namespace pten::gpu {

// Queues the products on the context's stream. Both factors have a BLAS layout and no negative
// stride, and all three tensors are aligned to the size of an element. Throws Unavailable if there
// is no library.
void MultiplyWithCublas(const GPUContext& ctx, MatrixProducts job, const DenseTensor& out);

}  // namespace pten::gpu
