// `matmul` and `dot`, for a backend that can multiply matrices.
#pragma once

#include "pten/core/kernel_registry.h"
#include "pten/infermeta/creation.h"
#include "pten/infermeta/elementwise.h"
#include "pten/infermeta/linalg.h"
#include "pten/infermeta/reduce.h"
#include "pten/kernels/lookup.h"
#include "pten/kernels/matrix_products.h"
#include "pten/kernels/views.h"

namespace pten {

// `kMultiply(ctx, factors, out)` gets factors that are not empty, and an allocated result.
template <auto kMultiply>
struct LinalgKernels {
  template <class Context>
  static void Matmul(const Context& ctx, const DenseTensor& x, const DenseTensor& y,
                     bool transpose_x, bool transpose_y, DenseTensor* out) {
    Run(ctx, Factors::OfMatmul(x, y, transpose_x, transpose_y), out);
  }

  template <class Context>
  static void Dot(const Context& ctx, const DenseTensor& x, const DenseTensor& y,
                  DenseTensor* out) {
    if (!IsInteger(x.dtype())) return Run(ctx, Factors::OfDot(x, y), out);
    // No BLAS has integers.
    DenseTensor products;
    products.set_meta({x.dtype(), x.dims()});
    KernelFor<ops::multiply>(ctx, x.dtype())(ctx, x, y, &products);
    KernelFor<ops::sum>(ctx, x.dtype())(ctx, products, {-1}, x.dtype(), /*keepdim=*/false, out);
  }

 private:
  template <class Context>
  static void Run(const Context& ctx, const Factors& factors, DenseTensor* out) {
    const DataType dtype = out->dtype();
    if (factors.x.numel() == 0 || factors.y.numel() == 0) {
      return KernelFor<ops::full>(ctx, dtype)(ctx, out->dims(), 0, dtype, ctx.GetPlace(), out);
    }
    CheckWorthReading(factors.x);
    CheckWorthReading(factors.y);
    ctx.Alloc(out);
    kMultiply(ctx, factors, *out);
  }
};

}  // namespace pten

#define PT_REGISTER_LINALG_KERNELS(backend, multiply)                                           \
  PT_DETAIL_LINALG_KERNEL(backend, matmul, ::pten::LinalgKernels<multiply>::Matmul,             \
                          ::pten::FloatTypes, ::pten::ComplexTypes)                             \
  PT_DETAIL_LINALG_KERNEL(backend, dot, ::pten::LinalgKernels<multiply>::Dot, int32_t, int64_t, \
                          ::pten::FloatTypes, ::pten::ComplexTypes)

#define PT_DETAIL_LINALG_KERNEL(backend, name, function, ...)                               \
  PT_DETAIL_REGISTER_KERNEL(PtKernel_##name, name, backend, ALL_LAYOUT, &function<Context>, \
                            __VA_ARGS__) {                                                  \
    kernel->InputAt(0).AcceptStrides();                                                     \
    kernel->InputAt(1).AcceptStrides();                                                     \
  }
