#include <type_traits>
#include <vector>

#include "pten/core/kernel_registry.h"
#include "pten/infermeta/reduce.h"
#include "pten/kernels/funcs/reduce.h"
#include "pten/kernels/gpu/engine/reduce/fold_kernels.h"
#include "pten/kernels/gpu/engine/reduce/fold_selected_rows.h"
#include "pten/kernels/gpu/engine/reduce/fold_tensors.h"

namespace pten::gpu {
namespace {

using Inputs = std::vector<const DenseTensor*>;

FoldKernels SumKernelsFor(DataType dtype) {
  return VisitDataType(dtype, []<class T>(TypeTag<T>) {
    if constexpr (std::is_integral_v<T> && std::is_signed_v<T>) {
      return FoldKernelsFor<funcs::Sum, std::make_unsigned_t<T>>();  // Sum ignores the sign.
    } else {
      return FoldKernelsFor<funcs::Sum, T>();
    }
  });
}

}  // namespace

template <class Context>
void AddNKernel(const Context& ctx, const Inputs& inputs, DenseTensor* out) {
  ctx.Alloc(out);
  FoldTensors(ctx, SumKernelsFor(out->dtype()), inputs, *out);
}

template <class Context>
void AddNRowsKernel(const Context& ctx, const Inputs& inputs, const DenseTensor& entries,
                    const IntArray& is_sparse, const IntArray& /*shape*/, DenseTensor* out) {
  ctx.Alloc(out);
  FoldSelectedRows(ctx, SumKernelsFor(out->dtype()), inputs, entries, is_sparse, *out);
}

}  // namespace pten::gpu

PT_REGISTER_KERNEL_FOR_ALL_DTYPES(add_n, GPU, ALL_LAYOUT, pten::gpu::AddNKernel) {
  kernel->InputAt(0).AcceptStrides();
}

PT_REGISTER_KERNEL_FOR_ALL_DTYPES(add_n_rows, GPU, ALL_LAYOUT, pten::gpu::AddNRowsKernel) {
  kernel->InputAt(1).SetBackend(pten::Backend::CPU);
}
