// A filter of several axes is the product of one for each, so it is applied an axis at a time: 2 +
// 2
// + 2 taps for trilinear in place of 8, and most of them on a smaller tensor than the result.
// Layouts need no code of their own, since batches and channels are just axes that keep their size.
//
// This file brings a resize into the form that separable_passes.h takes.
#include "pten/kernels/cpu/engine/resize_separable.h"

#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <span>

#include "pten/core/ceil_div.h"
#include "pten/kernels/cpu/engine/copy.h"
#include "pten/kernels/cpu/engine/scratch.h"
#include "pten/kernels/cpu/engine/separable_passes.h"
#include "pten/kernels/cpu/engine/views.h"

namespace pten::cpu {
namespace {

using funcs::AxisPlan;
using funcs::AxisPlans;
using funcs::IntegerRounding;
using funcs::TapAxis;
using funcs::Window;

// These bound the rounding error of a running sum, and the input that one output needs in cache.
constexpr int64_t kMaxTapsOfAnAxis = 128;
constexpr double kMaxTapsInAll = 1 << 14;

// Writes the taps for the pixels [begin, end) of `window`, and returns the sum of their weights.
inline double ListTaps(const TapAxis& axis, const Window& window, int64_t begin, int64_t end,
                       Tap* taps) {
  double total = 0;
  for (int64_t pixel = window.first + begin; pixel < window.first + end; ++pixel) {
    const double weight = axis.Weight(window, pixel);
    if (taps != nullptr) *taps++ = {axis.SourceOf(pixel), weight};
    total += weight;
  }
  return total;
}

void Scale(Tap* taps, int64_t count, double factor) {
  for (Tap& tap : std::span(taps, static_cast<size_t>(count))) tap.weight *= factor;
}

Pass PassFor(const AxisPlan& plan) {
  const TapAxis& axis = plan.taps;
  const auto list = [&axis, most = axis.max_taps()](int64_t j, Tap* taps) {
    const Window window = axis.WindowOf(j, most);
    Scale(taps, window.count, axis.Normalizer(ListTaps(axis, window, 0, window.count, taps)));
    return window.count;
  };
  return {plan.axis, axis.max_taps(), std::abs(axis.coordinates.ratio()), list};
}

// Whether the axes from the last resized one on are dense.
bool HasDenseRows(const DenseTensor& x, const Passes& passes) {
  const int first = std::ranges::max_element(passes, {}, &Pass::axis)->axis;
  int64_t dense = 1;
  for (int axis = x.dims().size() - 1; axis >= first; dense *= x.dims()[axis--]) {
    if (x.dims()[axis] > 1 && x.strides()[axis] != dense) return false;
  }
  return true;
}

// Joins the axes after the last resized one.
void RunOnDenseRows(const CPUContext& ctx, DenseTensor x, const Passes& passes,
                    IntegerRounding rounding, DenseTensor out) {
  const int last = std::ranges::max_element(passes, {}, &Pass::axis)->axis;
  const int64_t channels = out.strides()[last];
  for (DenseTensor* tensor : {&x, &out}) {
    DDim dims(tensor->dims().begin(), static_cast<size_t>(last) + 1);
    DDim strides(tensor->strides().begin(), static_cast<size_t>(last) + 1);
    if (channels > 1) dims.push_back(channels), strides.push_back(1);
    tensor->mutable_meta()->set_dims(dims, strides);
  }
  RunPasses(ctx, x, passes, rounding, out);
}

// With a channels-first shape over channels-last memory, the smaller tensor is the one to
// transpose.
bool RunInMemoryOrder(const CPUContext& ctx, const DenseTensor& x, Passes passes,
                      IntegerRounding rounding, const DenseTensor& out) {
  if (out.numel() * SizeOf(out.dtype()) >= x.numel() * SizeOf(x.dtype())) return false;
  DDim order = x.dims();
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, std::greater(), [&](int64_t axis) {
    return std::pair(x.dims().at(axis) > 1 ? std::abs(x.strides().at(axis)) : INT64_MAX, -axis);
  });
  for (Pass& pass : passes) {
    pass.axis = static_cast<int>(std::ranges::find(order, pass.axis) - order.begin());
  }
  const DenseTensor source = Permuted(x, order);
  if (!HasDenseRows(source, passes)) return false;
  const DenseTensor target = Permuted(out, order);
  const DenseTensor result(ctx.allocator(), {out.dtype(), target.dims()});
  RunOnDenseRows(ctx, source, passes, rounding, result);
  Copy(ctx, result, target);
  return true;
}

void Run(const CPUContext& ctx, const DenseTensor& x, const Passes& passes,
         IntegerRounding rounding, DenseTensor out) {
  out.Resize(out.dims());  // An axis of size 1 may have come with any stride.
  if (HasDenseRows(x, passes)) {
    RunOnDenseRows(ctx, x, passes, rounding, out);
  } else if (!RunInMemoryOrder(ctx, x, passes, rounding, out)) {
    RunOnDenseRows(ctx, Packed(ctx, x), passes, rounding, out);
  }
}

// Cuts each window of `plan` into `pieces` and sums each of those alone, in the blend type. The
// mean of the pieces is the window's result.
DenseTensor SumPieces(const CPUContext& ctx, const DenseTensor& x, const AxisPlan& plan,
                      int64_t pieces) {
  const TapAxis& axis = plan.taps;
  DDim dims = x.dims();
  dims[plan.axis] = product({axis.out, pieces});
  const DenseTensor sums(ctx.allocator(), {funcs::BlendTypeOf(x.dtype()), dims});

  const int64_t most = axis.max_taps();
  const Scratch<double> normalizers(ctx, axis.out);
  double* factors = normalizers.data();
  for (int64_t j = 0; j < axis.out; ++j) {
    const Window window = axis.WindowOf(j, most);
    factors[j] = axis.Normalizer(ListTaps(axis, window, 0, window.count, nullptr));
  }

  Pass pass = PassFor(plan);
  pass.taps = CeilDiv(pass.taps, pieces);
  pass.step /= static_cast<double>(pieces);
  pass.list = [&, length = pass.taps](int64_t index, Tap* taps) -> int64_t {
    const Window window = axis.WindowOf(index / pieces, most);
    const int64_t begin = index % pieces * length;
    const int64_t count = std::min(length, window.count - begin);
    taps[0] = {axis.SourceOf(window.first + window.count - 1), 0};
    if (count <= 0) return 1;
    ListTaps(axis, window, begin, begin + count, taps);
    Scale(taps, count, factors[index / pieces] * static_cast<double>(pieces));
    return count;
  };
  Run(ctx, x, {pass}, {}, sums);
  return sums;
}

}  // namespace

void ResizeSeparable(const CPUContext& ctx, const DenseTensor& x, const AxisPlans& axes,
                     IntegerRounding rounding, const DenseTensor& out) {
  Passes passes;
  double taps_in_all = 1;
  for (const AxisPlan& axis : axes) {
    taps_in_all *= static_cast<double>(passes.emplace_back(PassFor(axis)).taps);
  }
  const auto widest = std::ranges::max_element(passes, {}, &Pass::taps);
  if (widest->taps <= kMaxTapsOfAnAxis && taps_in_all <= kMaxTapsInAll) {
    return Run(ctx, x, passes, rounding, out);
  }

  AxisPlans rest = axes;
  AxisPlan& plan = rest.begin()[widest - passes.begin()];
  const int64_t pieces = CeilDiv(widest->taps, kMaxTapsOfAnAxis);
  const DenseTensor sums = SumPieces(ctx, x, plan, pieces);
  plan.taps = {.in = sums.dims()[plan.axis],
               .out = plan.taps.out,
               .coordinates = {.numerator = static_cast<double>(pieces)},
               .filter = funcs::Filter::kWholePixels};
  ResizeSeparable(ctx, sums, rest, rounding, out);
}

}  // namespace pten::cpu
