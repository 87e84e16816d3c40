#include <optional>

#include "pten/core/kernel_registry.h"
#include "pten/infermeta/reduce.h"
#include "pten/kernels/funcs/reduce.h"
#include "pten/kernels/gpu/engine/reduce/reduce.h"
#include "pten/kernels/gpu/engine/reduce/reduce_kernels.h"

namespace pten::gpu {

template <class Context>
void SumKernel(const Context& ctx, const DenseTensor& x, const IntArray& axis,
               std::optional<DataType> /*dtype*/, bool /*keepdim*/, DenseTensor* out) {
  ctx.Alloc(out);
  Reduce(ctx, FindReduceKernels<funcs::Sum>, x, ReducedAxes(axis, x.dims().size()), *out);
}

}  // namespace pten::gpu

PT_REGISTER_KERNEL_FOR_ALL_DTYPES(sum, GPU, ALL_LAYOUT, pten::gpu::SumKernel) {
  kernel->InputAt(0).AcceptStrides();
}
