#include <algorithm>

#include "pten/core/kernel_registry.h"
#include "pten/infermeta/elementwise.h"
#include "pten/infermeta/resize.h"
#include "pten/kernels/cpu/engine/copy.h"
#include "pten/kernels/cpu/engine/resize/resize_nearest.h"
#include "pten/kernels/cpu/engine/resize/resize_separable.h"
#include "pten/kernels/cpu/engine/resize_bytes/resize_bytes.h"
#include "pten/kernels/funcs/resize_plan.h"
#include "pten/kernels/lookup.h"
#include "pten/kernels/views.h"

namespace pten::cpu {
namespace {

using funcs::AxisPlan;
using funcs::ResizePlan;

funcs::NearestAxis NearestAxisOf(const ResizePlan& plan, const AxisPlan& axis) {
  return {axis.taps.in, axis.taps.coordinates, plan.nearest_rounding};
}

// Returns false unless the resized axes are the spatial ones of `layout`.
bool NearestInLayout(const CPUContext& ctx, const DenseTensor& x, const ResizePlan& plan,
                     DataLayout layout, DenseTensor out) {
  const int rank = x.dims().size();
  if (rank < 3 || rank > 5) return false;
  const int end = IsChannelsLast(layout) ? rank - 1 : rank;
  funcs::NearestAxes axes;
  for (const AxisPlan& axis : plan.axes) {
    if (axis.axis >= end || axis.axis < end - (rank - 2)) return false;
    axes.end()[axis.axis - end] = NearestAxisOf(plan, axis);
  }
  out.mutable_meta()->set_layout(layout);
  ResizeNearest(ctx, x, axes, out);
  return true;
}

// A contiguous tensor as [the axes before, `axis`, the axes after].
DenseTensor Around(DenseTensor tensor, int axis) {
  const DDim dims = tensor.dims();
  const int64_t before = product(DDim(dims.begin(), static_cast<size_t>(axis)));
  tensor.Resize({before, dims[axis], tensor.numel() / before / dims[axis]});
  tensor.mutable_meta()->set_layout(DataLayout::NWC);
  return tensor;
}

// Those that shrink go first, so that no step is larger than both `x` and `out`.
void NearestAxisByAxis(const CPUContext& ctx, DenseTensor x, ResizePlan plan,
                       const DenseTensor& out) {
  if (!x.is_contiguous()) x = Packed(ctx, x);
  std::ranges::sort(plan.axes, {}, [](const AxisPlan& axis) {
    return static_cast<double>(axis.taps.out) / static_cast<double>(axis.taps.in);
  });
  for (const AxisPlan& axis : plan.axes) {
    DDim dims = x.dims();
    dims[axis.axis] = axis.taps.out;
    const bool is_last = &axis == &plan.axes.back();
    const DenseTensor y = is_last ? out : DenseTensor(ctx.allocator(), {x.dtype(), dims});
    funcs::NearestAxes axes;
    axes.back() = NearestAxisOf(plan, axis);
    ResizeNearest(ctx, Around(x, axis.axis), axes, Around(y, axis.axis));
    x = y;
  }
}

// Overwrites the outputs that a crop took from outside the input. They are at the ends of an axis.
void Extrapolate(const CPUContext& ctx, const ResizePlan& plan, double value,
                 const DenseTensor& out) {
  const DenseTensor given(ctx.allocator(), {DataType::FLOAT64, {}});
  *given.data<double>() = value;
  DenseTensor filler(ctx.allocator(), {out.dtype(), {}});
  KernelFor<ops::cast>(ctx, given.dtype())(ctx, given, out.dtype(), &filler);

  for (const auto& [axis, taps] : plan.axes) {
    int64_t begin = 0;
    int64_t end = taps.out;
    while (begin < end && !taps.IsInside(begin)) ++begin;
    while (begin < end && !taps.IsInside(end - 1)) --end;
    if (begin > 0) Copy(ctx, filler, Narrow(out, axis, 0, begin));
    if (end < taps.out) Copy(ctx, filler, Narrow(out, axis, end, taps.out));
  }
}

}  // namespace

template <class Context>
void InterpolateKernel(const Context& ctx, const DenseTensor& x, const InterpolateOptions& options,
                       DenseTensor* out) {
  ctx.Alloc(out);
  if (out->numel() == 0) return;

  const ResizePlan plan = funcs::PlanResize(x.meta(), options);
  if (plan.axes.empty()) {
    Copy(ctx, x, *out);
  } else if (!plan.is_nearest) {
    if (ResizeBytes(ctx, x, options, *out)) return;
    ResizeSeparable(ctx, x, plan.axes, plan.integer_rounding, *out);
  } else if (!NearestInLayout(ctx, x, plan, out->layout(), *out) &&
             !NearestInLayout(ctx, x, plan, DataLayout::NHWC, *out)) {
    NearestAxisByAxis(ctx, x, plan, *out);
  }
  if (options.coordinate_transformation_mode == CoordinateTransform::kTfCropAndResize) {
    Extrapolate(ctx, plan, options.extrapolation_value, *out);
  }
}

}  // namespace pten::cpu

PT_REGISTER_KERNEL_FOR_ALL_DTYPES(interpolate, CPU, ALL_LAYOUT, pten::cpu::InterpolateKernel) {
  kernel->InputAt(0).AcceptStrides();
}
