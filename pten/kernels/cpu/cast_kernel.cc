#include <type_traits>

#include "pten/core/kernel_registry.h"
#include "pten/infermeta/elementwise.h"
#include "pten/kernels/cpu/engine/copy.h"
#include "pten/kernels/cpu/engine/elementwise.h"
#include "pten/kernels/funcs/elementwise.h"

namespace pten::cpu {

// A conversion that wraps gives the same bits signed or not, so those two share a loop.
template <class To, class From>
auto LoopType() {
  constexpr bool kWraps = std::is_integral_v<From> || sizeof(To) < sizeof(int32_t);
  if constexpr (std::is_integral_v<To> && std::is_signed_v<To> && kWraps) {
    return std::make_unsigned_t<To>();
  } else {
    return ComputeType<To>();
  }
}

template <class T, class Context>
void CastKernel(const Context& ctx, const DenseTensor& x, DataType dtype, DenseTensor* out) {
  VisitDataType(dtype, [&]<class To>(TypeTag<To>) {
    if constexpr (std::is_same_v<To, T>) {
      ctx.Alloc(out);
      Copy(ctx, x, *out);
    } else {
      Elementwise<T>(ctx, funcs::Cast<decltype(LoopType<To, T>())>(), out, x);
    }
  });
}

}  // namespace pten::cpu

PT_REGISTER_KERNEL(cast, CPU, ALL_LAYOUT, pten::cpu::CastKernel, pten::AllTypes) {
  kernel->AcceptStrides();
}
