#include "pten/kernels/padding.h"

#include <algorithm>
#include <utility>

#include "pten/infermeta/creation.h"
#include "pten/infermeta/elementwise.h"
#include "pten/kernels/lookup.h"
#include "pten/kernels/reversed.h"
#include "pten/kernels/views.h"

namespace pten {
namespace {

enum class Side : uint8_t { kBefore, kAfter };

void Copy(const DeviceContext& ctx, const DenseTensor& from, DenseTensor to) {
  KernelFor<ops::assign>(ctx, to.dtype())(ctx, from, &to);
}

void Fill(const DeviceContext& ctx, const Scalar& value, DenseTensor to) {
  KernelFor<ops::full>(ctx, to.dtype())(ctx, to.dims(), value, to.dtype(), ctx.GetPlace(), &to);
}

// `count` indices of `axis`, which are `inset` from one of its ends.
DenseTensor AtEnd(const DenseTensor& x, int axis, Side side, int64_t count, int64_t inset = 0) {
  return Narrow(x, axis, side == Side::kBefore ? inset : x.dims()[axis] - inset - count, count);
}

Side Opposite(Side side) { return side == Side::kBefore ? Side::kAfter : Side::kBefore; }

// A view of the elements that come next on one side of `x`: `count` of them, or if a circular
// margin is longer than `x`, one turn.
DenseTensor Continuation(const DenseTensor& x, int axis, Side side, int64_t count, PadMode mode) {
  if (mode == PadMode::kReflect) return Reversed(AtEnd(x, axis, side, count, 1), axis);
  if (mode == PadMode::kCircular) {
    return AtEnd(x, axis, Opposite(side), std::min(count, x.dims()[axis]));
  }
  DenseTensor edge = AtEnd(x, axis, side, 1);
  DDim dims = edge.dims();
  DDim strides = edge.strides();
  dims[axis] = count;
  strides[axis] = 0;
  edge.mutable_meta()->set_dims(dims, strides);
  return edge;
}

// Fills `margin` indices at one end of `axis`, from the rest. Each turn doubles a circular one.
void FillMargin(const DeviceContext& ctx, const DenseTensor& out, int axis, Side side,
                int64_t margin, const Padding& padding) {
  if (margin > 0 && padding.mode == PadMode::kConstant) {
    return Fill(ctx, padding.value, AtEnd(out, axis, side, margin));
  }
  while (margin > 0) {
    const DenseTensor done = AtEnd(out, axis, Opposite(side), out.dims()[axis] - margin);
    const DenseTensor next = Continuation(done, axis, side, margin, padding.mode);
    margin -= next.dims()[axis];
    Copy(ctx, next, AtEnd(out, axis, side, next.dims()[axis], margin));
  }
}

// `padded` without its margins, which are not negative.
DenseTensor Interior(const DenseTensor& padded, const Padding& padding) {
  DDim dims = padded.dims();
  for (int axis = 0; axis < dims.size(); ++axis) {
    dims[axis] -= padding.before[axis] + padding.after[axis];
  }
  return Box(padded, padding.before, dims);
}

// Around an interior that is written.
void FillMargins(const DeviceContext& ctx, const Padding& padding, const DenseTensor& out) {
  Padding unfilled = padding;
  for (int axis = out.dims().size() - 1; axis >= 0; --axis) {
    const int64_t before = padding.before[axis];
    const int64_t after = padding.after[axis];
    if (before == 0 && after == 0) continue;
    unfilled.Clear(axis);
    const DenseTensor line = Interior(out, unfilled);
    const int64_t size = line.dims()[axis];
    FillMargin(ctx, Narrow(line, axis, 0, size - after), axis, Side::kBefore, before, padding);
    FillMargin(ctx, Narrow(line, axis, before, size - before), axis, Side::kAfter, after, padding);
  }
}

// For an axis that is cropped at one end and padded at the other. As in Paddle, that margin may
// repeat elements that were cropped, so it must come from `x`.
void PadInTwoParts(const DeviceContext& ctx, const DenseTensor& x, Padding padding, int axis,
                   const DenseTensor& out) {
  const Side side = padding.before[axis] > 0 ? Side::kBefore : Side::kAfter;
  int64_t& width = side == Side::kBefore ? padding.before[axis] : padding.after[axis];
  const int64_t margin = std::exchange(width, 0);
  PadByCopies(ctx, x, padding, AtEnd(out, axis, Opposite(side), out.dims()[axis] - margin));

  const DenseTensor next = Continuation(x, axis, side, margin, padding.mode);
  padding.Clear(axis);
  width = margin - next.dims()[axis];
  PadByCopies(ctx, next, padding, AtEnd(out, axis, side, margin));
}

}  // namespace

void PadByCopies(const DeviceContext& ctx, const DenseTensor& x, const Padding& padding,
                 const DenseTensor& out) {
  if (out.numel() == 0) return;
  if (x.numel() == 0) return Fill(ctx, padding.value, out);
  Padding margins = padding;
  Padding cropped = padding;
  for (int axis = 0; axis < x.dims().size(); ++axis) {
    const auto [least, most] = std::minmax({padding.before[axis], padding.after[axis]});
    if (least < 0 && most > 0 && padding.mode != PadMode::kConstant) {
      return PadInTwoParts(ctx, x, padding, axis, out);
    }
    margins.before[axis] = std::max<int64_t>(padding.before[axis], 0);
    margins.after[axis] = std::max<int64_t>(padding.after[axis], 0);
    cropped.before[axis] = margins.before[axis] - padding.before[axis];
    cropped.after[axis] = margins.after[axis] - padding.after[axis];
  }
  const DenseTensor kept = Interior(x, cropped);
  if (kept.numel() == 0) return Fill(ctx, padding.value, out);
  Copy(ctx, kept, Interior(out, margins));
  FillMargins(ctx, margins, out);
}

}  // namespace pten
