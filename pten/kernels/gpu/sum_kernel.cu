#include <optional>
#include <type_traits>

#include "pten/core/kernel_registry.h"
#include "pten/infermeta/reduce.h"
#include "pten/kernels/funcs/reduce.h"
#include "pten/kernels/gpu/engine/reduce/reduce.h"
#include "pten/kernels/gpu/engine/reduce/reduce_kernels.h"
#include "pten/kernels/reduction.h"

namespace pten::gpu {
namespace {

ReduceKernels FindSumKernels(DataType from, DataType to) {
  using enum DataType;
  if (to == from || to == FLOAT32) {
    if (from == FLOAT16) return PackedKernels<funcs::Sum, float16, float>();
    if (from == BFLOAT16) return PackedKernels<funcs::Sum, bfloat16, float>();
    if (from == FLOAT32) return PackedKernels<funcs::Sum, float, float>();
  }
  if (to == FLOAT64) {
    if (from == FLOAT32) return PackedKernels<funcs::Sum, float, double>();
    if (from == FLOAT64) return PackedKernels<funcs::Sum, double, double>();
  }
  if (to == INT64) {
    if (from == BOOL) return PackedKernels<funcs::Sum, bool, int64_t>();
    if (from == UINT8) return PackedKernels<funcs::Sum, uint8_t, int64_t>();
    if (from == INT32) return PackedKernels<funcs::Sum, int32_t, int64_t>();
    if (from == INT64) return PackedKernels<funcs::Sum, int64_t, int64_t>();
  }
  return VisitDataType(to, []<class To>(TypeTag<To>) {
    // A cast to a narrow integer wraps, so it gives the same bits signed or not.
    if constexpr (std::is_integral_v<To> && std::is_signed_v<To> && sizeof(To) < 4) {
      return CastingKernels<funcs::Sum, std::make_unsigned_t<To>>();
    } else {
      return CastingKernels<funcs::Sum, To>();
    }
  });
}

}  // namespace

template <class Context>
void SumKernel(const Context& ctx, const DenseTensor& x, const IntArray& axis,
               std::optional<DataType> /*dtype*/, bool /*keepdim*/, DenseTensor* out) {
  ctx.Alloc(out);
  Reduce(ctx, FindSumKernels, x, ReducedAxes(axis, x.dims().size()), *out);
}

template <class Context>
void MeanKernel(const Context& ctx, const DenseTensor& x, const IntArray& axis, bool keepdim,
                std::optional<DataType> /*dtype*/, DenseTensor* out) {
  if (IsInteger(out->dtype())) return TruncatedMean(ctx, x, axis, keepdim, out);
  ctx.Alloc(out);
  Reduce(ctx, FindSumKernels, x, ReducedAxes(axis, x.dims().size()), *out, TermsOf(x, *out));
}

}  // namespace pten::gpu

PT_REGISTER_KERNEL_FOR_ALL_DTYPES(mean, GPU, ALL_LAYOUT, pten::gpu::MeanKernel) {
  kernel->InputAt(0).AcceptStrides();
}

PT_REGISTER_KERNEL_FOR_ALL_DTYPES(sum, GPU, ALL_LAYOUT, pten::gpu::SumKernel) {
  kernel->InputAt(0).AcceptStrides();
}
