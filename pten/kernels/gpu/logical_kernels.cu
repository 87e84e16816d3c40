#include "pten/kernels/gpu/engine/elementwise.h"
// The operators, which need the engine first.
#include "pten/kernels/logical_kernels-inl.h"

namespace pten::gpu {

template <class Context>
void WhereKernel(const Context& ctx, const DenseTensor& condition, const DenseTensor& x,
                 const DenseTensor& y, DenseTensor* out) {
  VisitElementBits(out->dtype(), [&]<class T>(TypeTag<T>) {
    Elementwise<T, bool, T, T>(ctx, funcs::Where(), out, condition, x, y);
  });
}

}  // namespace pten::gpu

PT_REGISTER_KERNEL_FOR_ALL_DTYPES(where, GPU, ALL_LAYOUT, pten::gpu::WhereKernel) {
  kernel->AcceptStrides();
  kernel->InputAt(0).SetDataType(pten::DataType::BOOL);  // Promotion passes it by.
}
