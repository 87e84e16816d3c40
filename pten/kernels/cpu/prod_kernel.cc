#include <optional>

#include "pten/core/kernel_registry.h"
#include "pten/infermeta/reduce.h"
#include "pten/kernels/cpu/engine/reduce/fold.h"
#include "pten/kernels/cpu/engine/reduce/reduce.h"
#include "pten/kernels/funcs/reduce.h"

namespace pten::cpu {
namespace {

// A product that wraps has the same bits signed or not.
FoldLoops ProductLoopsFor(const CPUContext& ctx, DataType dtype) {
  using enum DataType;
  if (dtype == INT32 || dtype == UINT32) return FoldLoopsFor<funcs::Product, uint32_t>(ctx);
  if (dtype == INT64 || dtype == UINT64) return FoldLoopsFor<funcs::Product, uint64_t>(ctx);
  if (dtype == COMPLEX64) return FoldLoopsFor<funcs::Product, complex64>(ctx);
  if (dtype == COMPLEX128) return FoldLoopsFor<funcs::Product, complex128>(ctx);
  if (dtype == FLOAT64) return FoldLoopsFor<funcs::Product, double>(ctx);
  return FoldLoopsFor<funcs::Product, float>(ctx);
}

}  // namespace

template <class Context>
void ProdKernel(const Context& ctx, const DenseTensor& x, const IntArray& axis, bool /*keepdim*/,
                std::optional<DataType> /*dtype*/, DenseTensor* out) {
  ctx.Alloc(out);
  Reduce(ctx, ProductLoopsFor(ctx, out->dtype()), x, ReducedAxes(axis, x.dims().size()), *out);
}

}  // namespace pten::cpu

PT_REGISTER_KERNEL_FOR_ALL_DTYPES(prod, CPU, ALL_LAYOUT, pten::cpu::ProdKernel) {
  kernel->InputAt(0).AcceptStrides();
}
