#include <optional>
#include <type_traits>

#include "pten/core/kernel_registry.h"
#include "pten/infermeta/reduce.h"
#include "pten/kernels/funcs/reduce.h"
#include "pten/kernels/gpu/engine/reduce/reduce.h"
#include "pten/kernels/gpu/engine/reduce/reduce_kernels.h"

namespace pten::gpu {
namespace {

ReduceKernels FindProductKernels(DataType from, DataType to) {
  return VisitDataType(to, [&]<class To>(TypeTag<To>) {
    if constexpr (std::is_same_v<To, float>) {
      if (from == to) return ElementKernels<funcs::Product, float, float>();
    }
    if constexpr (std::is_integral_v<To> && sizeof(To) < 4) {
      return ReduceKernels();  // Infermeta refuses these.
    } else {
      return CastingKernels<funcs::Product, To>();
    }
  });
}

}  // namespace

template <class Context>
void ProdKernel(const Context& ctx, const DenseTensor& x, const IntArray& axis, bool /*keepdim*/,
                std::optional<DataType> /*dtype*/, DenseTensor* out) {
  ctx.Alloc(out);
  Reduce(ctx, FindProductKernels, x, ReducedAxes(axis, x.dims().size()), *out);
}

}  // namespace pten::gpu

PT_REGISTER_KERNEL_FOR_ALL_DTYPES(prod, GPU, ALL_LAYOUT, pten::gpu::ProdKernel) {
  kernel->InputAt(0).AcceptStrides();
}
