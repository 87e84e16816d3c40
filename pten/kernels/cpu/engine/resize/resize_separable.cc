// A filter of several axes is the product of one for each, so it is applied an axis at a time: six
// taps for trilinear in place of eight, and most of them on a smaller tensor than the result.
// Layouts need no code of their own, since batches and channels are just axes that keep their size.
//
// This file brings a resize into the form that separable_passes.h takes.
#include "pten/kernels/cpu/engine/resize/resize_separable.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "pten/core/ceil_div.h"
#include "pten/kernels/cpu/engine/copy.h"
#include "pten/kernels/cpu/engine/resize/separable_passes.h"
#include "pten/kernels/scratch.h"
#include "pten/kernels/views.h"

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

// Spare taps share the last one. With a weight of 0, they would turn infinity into NaN.
void Pad(Tap* last, int64_t spare) {
  std::fill_n(last, spare + 1, Tap{last->source, last->weight / static_cast<double>(spare + 1)});
}

// `axis` is a copy, so that the compiler knows that the stores leave it alone.
[[gnu::flatten]] void ListTaps(const TapAxis axis, int64_t first, std::span<Tap> list) {
  Tap* const end = list.data() + list.size();
  if (axis.IsPlainLinear()) {
    for (Tap* taps = list.data(); taps != end; taps += 2) {
      const auto [pixel, share_of_next] = axis.LinearAt(first++);
      taps[0] = {axis.SourceOf(pixel), 1 - share_of_next};
      taps[1] = {axis.SourceOf(pixel + 1), share_of_next};
    }
    return;
  }
  const int64_t most = axis.max_taps();
  for (Tap* taps = list.data(); taps != end; taps += most) {
    const Window window = axis.WindowOf(first++, most);
    double total = 0;
    for (int64_t k = 0; k < window.count; ++k) {
      taps[k] = {axis.SourceOf(window.first + k), axis.Weight(window, window.first + k)};
      total += taps[k].weight;
    }
    const double normalizer = axis.Normalizer(total);
    for (int64_t k = 0; k < window.count; ++k) taps[k].weight *= normalizer;
    if (window.count < most) Pad(taps + window.count - 1, most - window.count);
  }
}

Pass PassFor(const AxisPlan& plan) {
  const TapAxis& axis = plan.taps;
  // A crop's ratio may be anything, even NaN.
  const double step = std::fmin(std::abs(axis.coordinates.ratio()), static_cast<double>(axis.in));
  return {plan.axis, axis.max_taps(), step,
          [&axis](int64_t first, std::span<Tap> list) { ListTaps(axis, first, list); }};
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
  const DDim order = MemoryOrder(x);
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
  const Scratch<double> factors(ctx, axis.out);
  for (int64_t j = 0; double& factor : factors) {
    const Window window = axis.WindowOf(j++, most);
    double total = 0;
    for (int64_t k = 0; k < window.count; ++k) total += axis.Weight(window, window.first + k);
    factor = axis.Normalizer(total) * static_cast<double>(pieces);
  }

  Pass pass = PassFor(plan);
  pass.taps = CeilDiv(most, pieces);
  pass.step /= static_cast<double>(pieces);
  pass.list_taps = [&, length = pass.taps](int64_t piece, std::span<Tap> list) {
    for (Tap* taps = list.data(); taps != list.data() + list.size(); taps += length, ++piece) {
      const int64_t j = piece / pieces;
      const Window window = axis.WindowOf(j, most);
      // A window that an edge has cut short may leave a piece empty.
      const int64_t begin = piece % pieces * length;
      const int64_t count = std::clamp<int64_t>(window.count - begin, 1, length);
      for (int64_t k = 0; k < count; ++k) {
        const int64_t pixel = window.first + std::min(begin + k, window.count - 1);
        const double factor = begin < window.count ? factors.data()[j] : 0;
        taps[k] = {axis.SourceOf(pixel), axis.Weight(window, pixel) * factor};
      }
      Pad(taps + count - 1, length - count);
    }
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
