#include "pten/kernels/reduction.h"

#include <algorithm>

#include "pten/infermeta/elementwise.h"
#include "pten/kernels/lookup.h"

namespace pten {
namespace {

void Merge(Reduction::Axes* axes) {
  using Axis = Reduction::Axis;
  std::sort(axes->begin(), axes->end(),
            [](const Axis& a, const Axis& b) { return a.stride < b.stride; });
  for (size_t a = axes->size(); a > 1; --a) {
    Axis& inner = (*axes)[a - 2];
    const Axis& outer = (*axes)[a - 1];
    if (outer.stride == inner.stride * inner.size &&
        outer.out_stride == inner.out_stride * inner.size) {
      inner.size *= outer.size;
      axes->erase(&outer);
    }
  }
}

}  // namespace

uint64_t FlipFor(Extreme extreme, DataType dtype) {
  using enum DataType;
  const bool reverses = extreme == Extreme::kMax;
  const uint64_t sign = uint64_t{1} << (8 * SizeOf(dtype) - 1);
  if (dtype == BOOL) return reverses ? 1 : 0;
  if (IsFloating(dtype)) return reverses ? sign : 0;
  const bool is_unsigned = dtype == UINT8 || dtype == UINT16 || dtype == UINT32 || dtype == UINT64;
  return (is_unsigned ? sign : 0) ^ (reverses ? ~uint64_t{0} : 0);
}

void TruncatedMean(const DeviceContext& ctx, const DenseTensor& x, const IntArray& axis,
                   bool keepdim, DenseTensor* out) {
  using enum DataType;
  if (TermsOf(x, *out) == 1) {  // The means would need more room than `x` has.
    return KernelFor<ops::sum>(ctx, x.dtype())(ctx, x, axis, x.dtype(), keepdim, out);
  }
  DenseTensor means;
  means.set_meta(MetaTensor(FLOAT64, out->dims()));
  KernelFor<ops::mean>(ctx, x.dtype())(ctx, x, axis, keepdim, FLOAT64, &means);
  KernelFor<ops::cast>(ctx, FLOAT64)(ctx, means, out->dtype(), out);
}

Reduction::Reduction(const DenseTensor& x, AxisSet axes, const DenseTensor& out)
    : input(x.unchecked_data()), output(out.unchecked_data()) {
  for (int a = x.dims().size() - 1; a >= 0; --a) {
    if (x.dims()[a] == 1) continue;
    const bool is_reduced = axes[static_cast<size_t>(a)];
    Axis axis = {x.dims()[a], x.strides()[a] * ElementSize(x.dtype()),
                 is_reduced ? 0 : out.strides()[a] * ElementSize(out.dtype())};
    if (axis.stride < 0) {
      input += (axis.size - 1) * axis.stride;
      output += (axis.size - 1) * axis.out_stride;
      axis = {axis.size, -axis.stride, -axis.out_stride};
    }
    if (is_reduced && axis.stride == 0) {
      repeats *= axis.size;
    } else {
      (is_reduced ? reduced : kept).push_back(axis);
    }
  }
  Merge(&kept);
  Merge(&reduced);
}

void ReduceDistinct(Allocator* allocator, const DenseTensor& x, AxisSet axes,
                    const DenseTensor& out, FunctionRef<void(const Reduction&)> reduce,
                    FunctionRef<void(const DenseTensor&, const DenseTensor&)> copy) {
  DDim dims = x.dims();
  DDim out_dims = x.dims();
  DDim distinct_dims = x.dims();
  for (int a = 0; a < dims.size(); ++a) {
    if (axes[static_cast<size_t>(a)]) {
      out_dims[a] = distinct_dims[a] = 1;
    } else if (x.strides()[a] == 0) {
      dims[a] = distinct_dims[a] = 1;
    }
  }
  DenseTensor result = out;
  result.Resize(out_dims);
  if (distinct_dims == out_dims) return reduce({x, axes, result});

  DenseTensor terms = x;
  terms.mutable_meta()->set_dims(dims, x.strides());
  const DenseTensor distinct(allocator, MetaTensor(out.dtype(), distinct_dims));
  reduce({terms, axes, distinct});
  copy(distinct, result);
}

}  // namespace pten
