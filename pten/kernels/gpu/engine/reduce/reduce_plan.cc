#include "pten/kernels/gpu/engine/reduce/reduce_plan.h"

#include <algorithm>
#include <bit>

#include "pten/core/ceil_div.h"
#include "pten/kernels/gpu/engine/pack.h"

namespace pten::gpu {
namespace {

using Axis = Reduction::Axis;

// The loads that a thread makes for one total. Up to twice as many, if that saves a pass.
constexpr int64_t kRun = 16;
constexpr int64_t kRunAlongRow = 8;  // Lanes of one row are cheap to join, by shuffles.
constexpr int64_t kLeastRun = 4;     // What a thread has in flight at once.

// With fewer terms than this, a large card is not full and the length of a run sets the time.
constexpr int64_t kTermsToFillCard = int64_t{1} << 20;

// Shorter rows are mostly ragged ends, and are read by element.
constexpr int64_t kLeastPackedRowBytes = 256;
constexpr int64_t kLeastRowForLanes = 8;

// A warp reads adjacent columns, or at least a 128-byte line of them.
constexpr int64_t kWidth = 32;
constexpr int64_t kLeastPackedWidth = 8;

int64_t CountOf(const Reduction::Axes& axes) {
  int64_t size = 1;
  for (const Axis& axis : axes) size *= axis.size;
  return size;
}

}  // namespace

ReducePlan::ReducePlan(const Reduction& reduction, DataType from, const ReduceKernels& kernels)
    : reduction_(reduction),
      kernels_(kernels),
      element_size_(ElementSize(from)),
      outputs_(CountOf(reduction.kept)),
      terms_(CountOf(reduction.reduced)),
      launcher_(kernels.elements) {
  pass_.input = reduction.input;
  pass_.input_dtype = from;
  pass_.flip = kernels.flip;
  const Axis row = reduction.reduced.empty() ? Axis() : reduction.reduced[0];
  const Axis column = reduction.kept.empty() ? Axis() : reduction.kept[0];
  if (kernels.rows != nullptr && row.stride == element_size_ &&
      row.size * element_size_ >= kLeastPackedRowBytes) {
    LayOutRows();
  } else if (column.size == 1 || (row.size > 1 && row.stride < column.stride &&
                                  row.size >= std::min(column.size, kLeastRowForLanes))) {
    SetThreads(1, LanesFor(terms_, kRunAlongRow));
    TakeTerms(reduction.reduced.size(), 1);
  } else {
    LayOutColumns();
  }
}

// Other reduced axes wait for the next pass, which has little to read.
void ReducePlan::LayOutRows() {
  launcher_ = kernels_.rows;
  const int64_t pack = kPackBytes / element_size_;
  const int64_t packs = CeilDiv(reduction_.reduced[0].size, pack);
  SetThreads(1, std::max(LanesFor(packs, kRunAlongRow), 4));
  TakeTerms(1, pack);
}

void ReducePlan::LayOutColumns() {
  const int pack = HasPackedColumns() ? kernels_.column_pack : 1;
  const int64_t lanes = LanesFor(terms_, kRun);
  int64_t width = kWidth;
  if (pack > 1 && terms_ <= kMaxReduceThreads / kLeastPackedWidth * 2 * kRun) {
    width = std::clamp(kMaxReduceThreads / lanes, kLeastPackedWidth, kWidth);
  }
  width = std::min(width, reduction_.kept[0].size / pack);
  SetThreads(width, std::min(lanes, kMaxReduceThreads / width));
  TakeTerms(reduction_.reduced.size(), 1);

  // Both kernels add in one order, so the address changes no bit.
  if (pack > 1 && IsAligned(reduction_.input, static_cast<size_t>(pack * element_size_))) {
    launcher_ = kernels_.columns;
    pack_ = pack;
  }
}

bool ReducePlan::HasPackedColumns() const {
  const Axes& kept = reduction_.kept;
  const int64_t bytes = kernels_.column_pack * element_size_;
  const auto keeps_alignment = [&](const Axis& axis) { return axis.stride % bytes == 0; };
  return kept[0].stride == element_size_ && kept[0].size % kernels_.column_pack == 0 &&
         std::all_of(kept.begin() + 1, kept.end(), keeps_alignment) &&
         std::ranges::all_of(reduction_.reduced, keeps_alignment);
}

int ReducePlan::LanesFor(int64_t terms, int64_t run) const {
  if (outputs_ * terms_ < kTermsToFillCard) run = kLeastRun;
  const int64_t lanes = std::min<int64_t>(CeilDiv(terms, run), kMaxReduceThreads);
  return static_cast<int>(std::bit_ceil(static_cast<unsigned>(lanes)));
}

void ReducePlan::SetThreads(int64_t width, int64_t lanes) {
  pass_.threads = {Divisor<int32_t>(width), Divisor<int32_t>(lanes),
                   static_cast<int>(kMaxReduceThreads / (width * lanes))};
}

// Gives the pass as much of the first `axes` reduced axes as its lanes can take, `per_load` terms
// at a time.
void ReducePlan::TakeTerms(size_t axes, int64_t per_load) {
  const Axes& reduced = reduction_.reduced;
  int64_t limit = pass_.threads.lanes.value() * per_load * kRun;
  if (CountOf({reduced.begin(), reduced.begin() + axes}) <= 2 * limit) limit *= 2;

  size_t a = 0;
  for (; a < axes && pass_.terms.size() * reduced[a].size <= limit; ++a) {
    pass_.terms.Append(reduced[a].size, {reduced[a].stride});
  }
  chunk_axes_.assign(reduced.begin() + a + (a < axes ? 1 : 0), reduced.end());
  if (a < axes) {
    const Axis& cut = reduced[a];
    const int64_t inner = pass_.terms.size();
    const int64_t step = limit / inner;
    const int64_t whole = (cut.size - 1) / step;
    pass_.terms.Append(step, {cut.stride});
    pass_.shallow_depth = static_cast<int>((cut.size - whole * step) * inner);
    pass_.first_shallow = outputs_ * CountOf(chunk_axes_) * whole;
    chunk_axes_.push_back({whole + 1, step * cut.stride});  // Outermost, so the shallow come last.
  }
  pass_.depth = static_cast<int>(pass_.terms.size());
  chunks_ = CountOf(chunk_axes_);
}

void ReducePlan::Finish(const GPUContext& ctx, DataType to, int64_t divisor) const {
  ReducePass pass = pass_;
  pass.output = reduction_.output;
  pass.output_dtype = to;
  pass.repeats = reduction_.repeats;
  pass.divisor = divisor;
  Launch(ctx, pass, reduction_.kept);
}

Reduction ReducePlan::Shorten(const GPUContext& ctx, const DenseTensor& partials) const {
  Axes outputs = reduction_.kept;
  outputs.insert(outputs.end(), chunk_axes_.begin(), chunk_axes_.end());
  const int64_t total_size = ElementSize(partials.dtype());
  int64_t stride = total_size;
  for (Axis& axis : outputs) {
    axis.out_stride = stride;
    stride *= axis.size;
  }
  ReducePass pass = pass_;
  pass.output = partials.unchecked_data();
  pass.output_dtype = partials.dtype();
  Launch(ctx, pass, outputs);

  Reduction rest = reduction_;
  rest.input = pass.output;
  for (size_t a = 0; a < rest.kept.size(); ++a) rest.kept[a].stride = outputs[a].out_stride;
  rest.reduced = {{chunks_, outputs_ * total_size}};
  return rest;
}

void ReducePlan::Launch(const GPUContext& ctx, ReducePass pass, Axes outputs) const {
  if (pack_ > 1) {
    const Axis column = outputs[0];
    outputs[0] = {column.size / pack_, column.stride * pack_, column.out_stride * pack_};
    pass.pack_stride = column.out_stride;
    pass.first_shallow /= pack_;
  }
  for (const Axis& axis : outputs) {
    pass.outputs.Append(axis.size, {axis.out_stride});
    pass.firsts.Append(axis.size, {axis.stride});
  }
  launcher_(ctx, pass);
}

}  // namespace pten::gpu
