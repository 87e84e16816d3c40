// A filter of several axes is the product of one for each. Few taps are blended in one kernel. The
// rest go an axis at a time, the last two through shared memory if they fit.
#include "pten/kernels/gpu/engine/resize/resize_separable.h"

#include <algorithm>
#include <cstdlib>
#include <span>
#include <utility>
#include <vector>

#include "pten/core/ceil_div.h"
#include "pten/kernels/gpu/engine/copy.h"
#include "pten/kernels/gpu/engine/resize/blend_columns.h"
#include "pten/kernels/gpu/engine/resize/blend_passes.h"
#include "pten/kernels/gpu/engine/resize/blend_walk.h"
#include "pten/kernels/views.h"

namespace pten::gpu {
namespace {

using funcs::IntegerRounding;
using funcs::TapAxis;
using Passes = std::vector<Pass>;

// Longer windows are summed in pieces, which bounds the rounding error and the work of one thread.
// A lone axis has shorter ones, since no shared memory stands between its threads and a long
// stride.
constexpr int64_t kMaxTaps = 128;
constexpr int64_t kMaxTapsOfALoneAxis = 32;

// What the tensors between passes may take, beyond the size of the input.
constexpr int64_t kSpareBytes = (16 << 20) - kMaxTableBytes;

// Loads so many elements apart still share their sectors, as for the colours of an image.
constexpr int64_t kLongestDirectStride = 4;

constexpr int64_t kMaxPartElements = 1 << 30;

Pass PassFor(int axis, const TapAxis& taps) {
  return {.axis = axis, .taps = taps, .count = taps.out, .width = taps.max_taps()};
}

// The outermost axis along which `passes` can be done a part at a time, or -1.
int AxisToCut(const DDim& dims, std::span<const Pass> passes) {
  const std::span<const Pass> later = passes.subspan(1);
  for (int axis = 0; axis < dims.size(); ++axis) {
    if (dims[axis] > 1 && std::ranges::find(later, axis, &Pass::axis) == later.end()) return axis;
  }
  return -1;
}

void RunPasses(const GPUContext& ctx, const DenseTensor& x, std::span<const Pass> passes,
               IntegerRounding rounding, int64_t spare_bytes, const DenseTensor& out) {
  const Pass& pass = passes[0];
  if (passes.size() == 1) return BlendOnePass(ctx, x, pass, rounding, out);
  if (passes.size() == 2 && BlendTwoPasses(ctx, x, pass, passes[1], out)) return;

  DDim dims = x.dims();
  dims[pass.axis] = pass.count;
  const MetaTensor between(funcs::BlendTypeOf(x.dtype()), dims);
  const int64_t size = ElementSize(between.dtype());
  const int64_t room = spare_bytes / (std::ssize(passes) - 1) / size;
  const int axis = AxisToCut(dims, passes);
  if (between.numel() <= room || axis < 0) {
    const DenseTensor y(ctx.allocator(), between);
    BlendOnePass(ctx, x, pass, rounding, y);
    const int64_t left = spare_bytes - std::min(between.numel(), room) * size;
    return RunPasses(ctx, y, passes.subspan(1), rounding, left, out);
  }

  const int64_t length = std::max<int64_t>(room / (between.numel() / dims[axis]), 1);
  Passes part(passes.begin(), passes.end());
  for (int64_t done = 0; done < dims[axis]; done += length) {
    if (axis == pass.axis) {
      part[0].first = pass.first + done;
      part[0].count = std::min(length, pass.count - done);
    }
    RunPasses(ctx, axis == pass.axis ? x : Narrow(x, axis, done, length), part, rounding,
              spare_bytes, Narrow(out, axis, done, length));
  }
}

void Run(const GPUContext& ctx, const DenseTensor& x, Passes passes, IntegerRounding rounding,
         int64_t spare_bytes, const DenseTensor& out) {
  std::ranges::sort(passes, {}, &Pass::axis);
  if (BlendColumns(ctx, x, passes, out)) return;

  // Axes that shrink go first, to leave less for the rest, and then outer ones, for wide loads.
  std::ranges::sort(passes, {},
                    [](const Pass& p) { return std::pair(p.taps.out >= p.taps.in, p.axis); });
  // A pass that skips most of its axis reads little, however large a broadcast `x` is.
  const Pass& first = passes[0];
  if (x.numel() / first.taps.in > (int64_t{1} << 32) / first.count / first.width) {
    CheckWorthReading(x);
  }

  const int64_t max_taps = passes.size() > 1 ? kMaxTaps : kMaxTapsOfALoneAxis;
  Passes steps;
  std::vector<Scratch<double>> totals;
  for (Pass pass : passes) {
    while (pass.width > max_taps) {
      pass.pieces = CeilDiv(pass.width, max_taps);
      pass.width = CeilDiv(pass.width, pass.pieces);
      pass.count = product({pass.taps.out, pass.pieces});
      pass.totals = totals.emplace_back(SumWeights(ctx, pass.taps)).data();
      steps.push_back(pass);
      // Nothing normalises with this border, so it gives the plain sum of each window's pieces.
      pass = PassFor(pass.axis, {.in = pass.count,
                                 .out = pass.taps.out,
                                 .coordinates = {.numerator = static_cast<double>(pass.pieces)},
                                 .filter = funcs::Filter::kWholePixels,
                                 .border = funcs::Border::kZero});
    }
    steps.push_back(pass);
  }
  RunPasses(ctx, x, steps, rounding, spare_bytes, out);
}

// Whether neighbouring outputs would read far apart, though `x` has a denser axis.
bool IsTransposed(const DenseTensor& x) {
  int64_t last = 0;
  int64_t least = INT64_MAX;
  for (int axis = 0; axis < x.dims().size(); ++axis) {
    if (x.dims()[axis] == 1 || x.strides()[axis] == 0) continue;
    last = std::abs(x.strides()[axis]);
    least = std::min(least, last);
  }
  return last > kLongestDirectStride && last > least;
}

void RunInDenseOrder(const GPUContext& ctx, const DenseTensor& x, Passes passes,
                     IntegerRounding rounding, const DenseTensor& out) {
  if (!IsTransposed(x)) {
    const int64_t bytes = std::min(x.numel(), ReachOf(x.meta())) * ElementSize(x.dtype());
    return Run(ctx, x, passes, rounding, bytes + kSpareBytes, out);
  }

  // The smaller tensor is the one to transpose.
  if (x.numel() <= out.numel()) return Run(ctx, Packed(ctx, x), passes, rounding, kSpareBytes, out);
  const DDim order = MemoryOrder(x);
  for (Pass& pass : passes) {
    pass.axis = static_cast<int>(std::ranges::find(order, pass.axis) - order.begin());
  }
  const DenseTensor target = Permuted(out, order);
  const DenseTensor result(ctx.allocator(), {out.dtype(), target.dims()});
  Run(ctx, Permuted(x, order), passes, rounding, kSpareBytes, result);
  Copy(ctx, result, target);
}

}  // namespace

void ResizeSeparable(const GPUContext& ctx, const DenseTensor& x, const funcs::AxisPlans& axes,
                     IntegerRounding rounding, const DenseTensor& out) {
  Passes passes;
  for (const auto& [axis, taps] : axes) passes.push_back(PassFor(axis, taps));
  // A large batch goes in parts, which may suit the kernels with 32-bit indices.
  const int64_t reach = std::max(ReachOf(x.meta()), out.numel());
  const int64_t parts = CeilDiv(reach, kMaxPartElements) + (ctx.wide_indices() ? 1 : 0);
  if (parts == 1 || std::ranges::find(passes, 0, &Pass::axis) != passes.end()) {
    return RunInDenseOrder(ctx, x, passes, rounding, out);
  }
  const int64_t batch = x.dims()[0];
  const int64_t length = CeilDiv(batch, parts);
  for (int64_t first = 0; first < batch; first += length) {
    RunInDenseOrder(ctx, Narrow(x, 0, first, length), passes, rounding,
                    Narrow(out, 0, first, length));
  }
}

}  // namespace pten::gpu
