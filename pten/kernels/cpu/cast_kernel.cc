#include "pten/core/kernel_registry.h"
#include "pten/infermeta/elementwise.h"
#include "pten/kernels/cpu/engine/cast.h"
#include "pten/kernels/cpu/engine/copy.h"

namespace pten::cpu {

template <class Context>
void CastKernel(const Context& ctx, const DenseTensor& x, DataType dtype, DenseTensor* out) {
  ctx.Alloc(out);
  if (dtype == x.dtype()) return Copy(ctx, x, *out);
  const CastLoop cast = CastLoopFor(ctx.simd_target(), x.dtype(), dtype);
  const DenseTensor* const operands[] = {out, &x};
  RunElementLoop(ctx, cast.loop, cast.functor, operands);
}

}  // namespace pten::cpu

PT_REGISTER_KERNEL_FOR_ALL_DTYPES(cast, CPU, ALL_LAYOUT, pten::cpu::CastKernel) {
  kernel->AcceptStrides();
}
