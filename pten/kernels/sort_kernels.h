// sort, argsort and topk, for a backend that can put the first `k` of each line in order.
#pragma once

#include <cstddef>
#include <cstdint>

#include "pten/core/dense_tensor.h"
#include "pten/core/kernel_registry.h"
#include "pten/infermeta/sort.h"
#include "pten/kernels/lines.h"
#include "pten/kernels/views.h"

namespace pten {

// Nothing is empty. One of the two results may be null.
struct SortJob {
  enum Operand : uint8_t { kX, kValues, kIndices };  // Of `lines`.

  const DenseTensor& x;
  Lines lines;
  int64_t k;
  bool descending;
  std::byte* values;
  std::byte* indices;
};

// `kSort` is `void(const Context&, const SortJob&)`.
template <auto kSort>
class SortKernels {
 public:
  template <class Context>
  static void Sort(const Context& ctx, const DenseTensor& x, int axis, bool descending,
                   bool /*stable*/, DenseTensor* out) {
    Run(ctx, x, axis, descending, out, nullptr);
  }

  template <class Context>
  static void Argsort(const Context& ctx, const DenseTensor& x, int axis, bool descending,
                      bool /*stable*/, DenseTensor* out) {
    Run(ctx, x, axis, descending, nullptr, out);
  }

  template <class Context>
  static void Topk(const Context& ctx, const DenseTensor& x, const IntArray& /*k*/, int axis,
                   bool largest, bool /*sorted*/, DenseTensor* values, DenseTensor* indices) {
    CheckWorthReading(x);
    Run(ctx, x, axis, largest, values, indices);
  }

 private:
  template <class Context>
  static void Run(const Context& ctx, const DenseTensor& x, int axis, bool descending,
                  DenseTensor* values, DenseTensor* indices) {
    const auto allocate = [&](DenseTensor* out) {
      return out != nullptr ? static_cast<std::byte*>(ctx.Alloc(out)) : nullptr;
    };
    const auto meta = [](const DenseTensor* out) {
      return out != nullptr ? &out->meta() : nullptr;
    };
    std::byte* const value_data = allocate(values);
    std::byte* const index_data = allocate(indices);
    const DDim& dims = (values != nullptr ? values : indices)->dims();
    if (product(dims) == 0) return;
    const int along = SortAxis(axis, dims);
    kSort(ctx, {x, Lines(x.dims(), along, {&x.meta(), meta(values), meta(indices)}),
                dims.size() == 0 ? 1 : dims[along], descending, value_data, index_data});
  }
};

}  // namespace pten

#define PT_REGISTER_SORT_KERNELS(backend, function)          \
  PT_DETAIL_SORT_KERNEL(backend, function, sort, Sort)       \
  PT_DETAIL_SORT_KERNEL(backend, function, argsort, Argsort) \
  PT_DETAIL_SORT_KERNEL(backend, function, topk, Topk)

// One kernel serves all the dtypes, and asks as it runs.
#define PT_DETAIL_SORT_KERNEL(backend, function, name, member)                       \
  PT_DETAIL_REGISTER_KERNEL(PtKernel_##name, name, backend, ALL_LAYOUT,              \
                            (&::pten::SortKernels<function>::member<Context>), bool, \
                            ::pten::IntegerTypes, ::pten::FloatTypes) {              \
    kernel->InputAt(0).AcceptStrides();                                              \
  }
