#include <optional>
#include <span>
#include <type_traits>
#include <vector>

#include "pten/core/kernel_registry.h"
#include "pten/infermeta/reduce.h"
#include "pten/kernels/cpu/engine/reduce/fold.h"
#include "pten/kernels/cpu/engine/reduce/fold_selected_rows.h"
#include "pten/kernels/cpu/engine/reduce/fold_tensors.h"
#include "pten/kernels/cpu/engine/reduce/reduce.h"
#include "pten/kernels/funcs/reduce.h"
#include "pten/kernels/reduction.h"

namespace pten::cpu {
namespace {

using Inputs = std::vector<const DenseTensor*>;

FoldLoops SumLoopsFor(const CPUContext& ctx, DataType input, DataType dtype) {
  using enum DataType;
  // The casts that happen by default are made in registers. Any other goes through a buffer.
  if (dtype == input || dtype == FLOAT32) {
    if (input == FLOAT16) return FoldLoopsFor<funcs::Sum, float, float16>(ctx);
    if (input == BFLOAT16) return FoldLoopsFor<funcs::Sum, float, bfloat16>(ctx);
  } else if (dtype == INT64) {
    if (input == BOOL) return FoldLoopsFor<funcs::Sum, uint64_t, bool>(ctx);
    if (input == INT32) return FoldLoopsFor<funcs::Sum, uint64_t, int32_t>(ctx);
  }
  return VisitDataType(dtype, [&]<class T>(TypeTag<T>) {
    // A sum that wraps has the same bits signed or not, so those two share their loops.
    if constexpr (std::is_integral_v<T> && std::is_signed_v<T>) {
      return FoldLoopsFor<funcs::Sum, std::make_unsigned_t<T>>(ctx);
    } else {
      return FoldLoopsFor<funcs::Sum, T>(ctx);
    }
  });
}

template <class T>
void DivideByTerms(std::byte* totals, int64_t count, int64_t terms) {
  for (T& total : std::span(reinterpret_cast<T*>(totals), static_cast<size_t>(count))) {
    total = funcs::Mean(total, terms);
  }
}

}  // namespace

template <class Context>
void SumKernel(const Context& ctx, const DenseTensor& x, const IntArray& axis,
               std::optional<DataType> /*dtype*/, bool /*keepdim*/, DenseTensor* out) {
  ctx.Alloc(out);
  Reduce(ctx, SumLoopsFor(ctx, x.dtype(), out->dtype()), x, ReducedAxes(axis, x.dims().size()),
         *out);
}

template <class Context>
void MeanKernel(const Context& ctx, const DenseTensor& x, const IntArray& axis, bool keepdim,
                std::optional<DataType> /*dtype*/, DenseTensor* out) {
  if (IsInteger(out->dtype())) return TruncatedMean(ctx, x, axis, keepdim, out);
  ctx.Alloc(out);
  FoldLoops loops = SumLoopsFor(ctx, x.dtype(), out->dtype());
  VisitDataType(out->dtype(), [&]<class T>(TypeTag<T>) {
    if constexpr (!std::is_integral_v<T>) loops.finish = DivideByTerms<ComputeType<T>>;
  });
  Reduce(ctx, loops, x, ReducedAxes(axis, x.dims().size()), *out);
}

template <class Context>
void AddNKernel(const Context& ctx, const Inputs& inputs, DenseTensor* out) {
  ctx.Alloc(out);
  FoldTensors(ctx, SumLoopsFor(ctx, out->dtype(), out->dtype()), inputs, *out);
}

template <class Context>
void AddNRowsKernel(const Context& ctx, const Inputs& inputs, const DenseTensor& entries,
                    const IntArray& is_sparse, const IntArray& /*shape*/, DenseTensor* out) {
  ctx.Alloc(out);
  FoldSelectedRows(ctx, SumLoopsFor(ctx, out->dtype(), out->dtype()), inputs, entries, is_sparse,
                   *out);
}

}  // namespace pten::cpu

PT_REGISTER_KERNEL_FOR_ALL_DTYPES(sum, CPU, ALL_LAYOUT, pten::cpu::SumKernel) {
  kernel->InputAt(0).AcceptStrides();
}

PT_REGISTER_KERNEL_FOR_ALL_DTYPES(mean, CPU, ALL_LAYOUT, pten::cpu::MeanKernel) {
  kernel->InputAt(0).AcceptStrides();
}

PT_REGISTER_KERNEL_FOR_ALL_DTYPES(add_n, CPU, ALL_LAYOUT, pten::cpu::AddNKernel) {
  kernel->InputAt(0).AcceptStrides();
}

PT_REGISTER_KERNEL_FOR_ALL_DTYPES(add_n_rows, CPU, ALL_LAYOUT, pten::cpu::AddNRowsKernel) {}
