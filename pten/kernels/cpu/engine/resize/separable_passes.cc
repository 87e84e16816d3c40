#include "pten/kernels/cpu/engine/resize/separable_passes.h"

#include <algorithm>
#include <utility>

#include "pten/core/ceil_div.h"
#include "pten/kernels/cpu/engine/outer_grain.h"
#include "pten/kernels/cpu/engine/resize/blend_conversion.h"
#include "pten/kernels/cpu/engine/resize/sweep.h"
#include "pten/kernels/cpu/engine/scratch_budget.h"
#include "pten/kernels/cpu/engine/streaming.h"
#include "pten/kernels/scratch.h"
#include "pten/kernels/views.h"

namespace pten::cpu {
namespace {

// Keeps the tables of one axis in the cache. A longer axis is done in slabs.
constexpr int64_t kMaxTableEntries = 1 << 14;

// Each slab in progress has tables of its own.
constexpr int64_t kMaxSlabsAtOnce = 8;

// For the copy of a part that a sweep cannot read or write where it is.
constexpr int64_t kMaxCopyBytes = 2 << 20;

// A part is not worth halving to save copying so few elements.
constexpr double kFewElements = 1 << 12;

struct Job {
  const CPUContext& ctx;
  funcs::IntegerRounding rounding;
  bool may_stream;

  DenseTensor x;
  Passes passes;
  DenseTensor out;

  bool Sweeps(const DenseTensor& tensor) const {
    return IsFloating(tensor.dtype()) && HasDenseRows(tensor, passes);
  }

  // Up to `count` outputs along `axis`.
  Job Part(int axis, int64_t first, int64_t count) const {
    Job part = *this;
    part.out = Narrow(out, axis, first, count);
    const auto pass = std::ranges::find(part.passes, axis, &Pass::axis);
    if (pass != part.passes.end()) {
      pass->first_output += first;
    } else {
      part.x = Narrow(x, axis, first, count);
    }
    return part;
  }
};

void DropUnreadInput(Job& job) {
  for (Pass& pass : job.passes) {
    const int64_t outputs = job.out.dims()[pass.axis];
    const Scratch<Tap<float>> taps(job.ctx, outputs * pass.taps);
    ListTaps<float>(job.ctx.simd_target(), pass, {taps.data(), pass.taps, outputs});
    const auto [low, high] = std::ranges::minmax(taps, {}, &Tap<float>::source);
    job.x = Narrow(job.x, pass.axis, low.source, high.source - low.source + 1);
    pass.first_input += low.source;
  }
}

// For integers, and rows that are not dense. The job is halved until its copies are small, and
// until it reads a fair share of what it copies.
void RunThroughCopies(Job job) {
  const bool copies_input = !job.Sweeps(job.x);
  const bool copies_output = !job.Sweeps(job.out);
  if (copies_input) DropUnreadInput(job);
  const DataType dtype = funcs::BlendTypeOf(job.x.dtype());
  const int64_t most = kMaxCopyBytes / ElementSize(dtype);
  auto reads = static_cast<double>(job.out.numel());
  for (const Pass& pass : job.passes) reads *= static_cast<double>(pass.taps);
  const auto worth_copying =
      static_cast<int64_t>(std::min(kFewElements + 16 * reads, double(most)));

  if ((copies_input && job.x.numel() > worth_copying) ||
      (copies_output && job.out.numel() > most)) {
    int axis = 0;
    while (job.out.dims()[axis] == 1) ++axis;
    const int64_t half = CeilDiv(job.out.dims()[axis], 2);
    for (const int64_t first : {int64_t{0}, half}) RunThroughCopies(job.Part(axis, first, half));
    return;
  }
  const auto copy_if = [&](bool copies, const DenseTensor& tensor) {
    return copies ? DenseTensor(job.ctx.allocator(), {dtype, tensor.dims()}) : tensor;
  };
  const DenseTensor from = copy_if(copies_input, job.x);
  const DenseTensor to = copy_if(copies_output, job.out);
  if (copies_input) ToBlendType(job.ctx, job.x, from);
  Sweep(job.ctx, from, job.passes, to, job.may_stream && !copies_output);
  if (copies_output) FromBlendType(job.ctx, to, job.rounding, job.out);
}

// The outputs along `axis` that one sweep may have tables for.
int64_t MostOutputs(const Job& job, int axis, int last_resized) {
  const auto pass = std::ranges::find(job.passes, axis, &Pass::axis);
  int64_t entries = pass != job.passes.end() ? pass->taps : 1;
  if (axis == last_resized) {
    const DDim& dims = job.out.dims();
    const int64_t channels = product(DDim(dims.begin() + axis + 1, size_t(dims.size() - axis - 1)));
    if (channels < kMaxLanes) entries *= channels * int64_t(std::clamp(pass->step, 1.0, 16.0));
  }
  return std::max<int64_t>(kMaxTableEntries / entries, 1);
}

void RunInSlabs(const Job& job) {
  const bool copies = !job.Sweeps(job.x) || !job.Sweeps(job.out);
  const int last_resized = std::ranges::max(job.passes, {}, &Pass::axis).axis;
  for (int axis = last_resized; axis >= 0; --axis) {
    const int64_t size = job.out.dims()[axis];
    const int64_t most = MostOutputs(job, axis, last_resized);
    if (size <= most) continue;

    const int64_t slab = CeilDiv(size, CeilDiv(size, most));
    const int64_t count = CeilDiv(size, slab);
    const int64_t bytes = std::max(job.out.numel() / count * int64_t{sizeof(float)}, kGrainBytes);
    const int64_t grain = std::max(OuterGrain(job.ctx, count, bytes),
                                   GrainForAtMost(job.ctx, copies ? 1 : kMaxSlabsAtOnce, count));
    return job.ctx.ParallelFor(count, grain, [&](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i) RunInSlabs(job.Part(axis, i * slab, slab));
    });
  }
  copies ? RunThroughCopies(job) : Sweep(job.ctx, job.x, job.passes, job.out, job.may_stream);
}

}  // namespace

bool HasDenseRows(const DenseTensor& x, const Passes& passes) {
  const int first = std::ranges::max_element(passes, {}, &Pass::axis)->axis;
  int64_t dense = 1;
  for (int axis = x.dims().size() - 1; axis >= first; dense *= x.dims()[axis--]) {
    if (x.dims()[axis] > 1 && x.strides()[axis] != dense) return false;
  }
  return true;
}

void RunPasses(const CPUContext& ctx, const DenseTensor& x, const Passes& passes,
               funcs::IntegerRounding rounding, const DenseTensor& out) {
  // If the output shrinks, reading sets the pace.
  const bool may_stream = out.numel() >= x.numel() && IsWorthStreaming(ctx, out, {{&x}});
  RunInSlabs({ctx, rounding, may_stream, x, passes, out});
}

}  // namespace pten::cpu
