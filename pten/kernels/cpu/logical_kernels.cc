#include "pten/kernels/cpu/engine/elementwise.h"
// The operators, which need the engine first.
#include "pten/kernels/logical_kernels-inl.h"

namespace pten::cpu {

// Selects bits, so only the size of a dtype matters, and the lesser alignment of complex numbers.
template <class Context>
void WhereKernel(const Context& ctx, const DenseTensor& condition, const DenseTensor& x,
                 const DenseTensor& y, DenseTensor* out) {
  VisitDataType(out->dtype(), [&]<class T>(TypeTag<T>) {
    if constexpr (kIsComplex<T>) {
      Elementwise<bool, T, T>(ctx, funcs::Where(), out, condition, x, y);
    } else {
      using Bits = hwy::UnsignedFromSize<sizeof(T)>;
      Elementwise<bool, Bits, Bits>(ctx, funcs::Where(), out, condition, x, y);
    }
  });
}

}  // namespace pten::cpu

PT_REGISTER_KERNEL_FOR_ALL_DTYPES(where, CPU, ALL_LAYOUT, pten::cpu::WhereKernel) {
  kernel->AcceptStrides();
  kernel->InputAt(0).SetDataType(pten::DataType::BOOL);  // Promotion passes it by.
}
