#include "pten/kernels/gpu/engine/resize/blend_walk.h"

#include <algorithm>

namespace pten::gpu {
namespace {

using Step = BlendPosition<int64_t>;

// Whether `outer` goes on where the whole of `inner` ends.
bool Continues(const BlendShape::Axis& inner, const Step& outer) {
  const auto& [size, step] = inner;
  return outer.from == step.from * size && outer.to == step.to * size &&
         outer.outputs[0] == step.outputs[0] * size && outer.outputs[1] == step.outputs[1] * size;
}

bool HasPacks(std::span<const BlendShape::Axis> axes, int64_t Step::*stride, int lanes) {
  const auto is_aligned = [&](const auto& axis) { return axis.step.*stride % lanes == 0; };
  return !axes.empty() && axes[0].step.*stride == 1 && axes[0].size % lanes == 0 &&
         std::ranges::all_of(axes.subspan(1), is_aligned);
}

}  // namespace

BlendShape::BlendShape(const MetaTensor& from, std::span<const Pass> passes, const MetaTensor& to) {
  for (int axis = to.rank() - 1; axis >= 0; --axis) {
    Step step = {from.strides()[axis], to.strides()[axis], {}};
    for (size_t i = 0; i < passes.size(); ++i) {
      if (passes[i].axis != axis) continue;
      if (from.dims()[axis] > 1) tap_stride_bits_ |= step.from;
      step.from = 0;
      step.outputs[i] = 1;
    }
    const int64_t size = to.dims()[axis];
    if (size == 1) continue;
    if (rank_ > 0 && Continues(axes_[rank_ - 1], step)) {
      axes_[rank_ - 1].size *= size;
    } else {
      axes_[rank_++] = {size, step};
    }
  }
}

bool BlendShape::StoresPacks(int lanes) const { return HasPacks(axes(), &Step::to, lanes); }

bool BlendShape::LoadsPacks(int lanes) const {
  return StoresPacks(lanes) && HasPacks(axes(), &Step::from, lanes) &&
         tap_stride_bits_ % lanes == 0;
}

int64_t ReachOf(const MetaTensor& meta) {
  const ByteRange span = SpanOf(meta);
  return (span.end - span.begin) / ElementSize(meta.dtype());
}

}  // namespace pten::gpu
