#include "pten/kernels/copy_kernels.h"

#include "pten/infermeta/creation.h"
#include "pten/infermeta/repeat.h"
#include "pten/kernels/cpu/engine/copy.h"
#include "pten/kernels/cpu/engine/join.h"
#include "pten/kernels/cpu/engine/pad.h"

namespace pten {

// NOLINTBEGIN(misc-unused-using-decls): argument-dependent lookup uses them.
using cpu::Copy;
using cpu::Join;
using cpu::Pad;
// NOLINTEND(misc-unused-using-decls)

namespace cpu {

template <class Context>
void TileKernel(const Context& ctx, const DenseTensor& x, const IntArray& /*repeat_times*/,
                DenseTensor* out) {
  ctx.Alloc(out);
  if (out->numel() != 0) Copy(ctx, x, *out, TileAxes(x, *out));
}

// A copy from one element, broadcast.
template <class Context>
void FullKernel(const Context& ctx, const IntArray& /*shape*/, const Scalar& value, DataType dtype,
                const Place& /*place*/, DenseTensor* out) {
  const DenseTensor element(default_cpu_allocator(), MetaTensor(dtype, {}));
  VisitDataType(dtype, [&]<class T>(TypeTag<T>) { *element.data<T>() = value.to<T>(); });
  AssignKernel(ctx, element, out);
}

}  // namespace cpu
}  // namespace pten

PT_REGISTER_COPY_KERNELS(CPU)
PT_REGISTER_KERNEL_FOR_ALL_DTYPES(full, CPU, ALL_LAYOUT, pten::cpu::FullKernel) {
  kernel->AcceptStrides();
}
PT_REGISTER_KERNEL_FOR_ALL_DTYPES(tile, CPU, ALL_LAYOUT, pten::cpu::TileKernel) {
  kernel->AcceptStrides();
}
