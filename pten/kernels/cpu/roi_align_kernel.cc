// roi_align as two passes of pooling, over rows and then columns, with vectors along the channels.
// A box's samples are merged into one weight for each row and column (roi_plan.h), and then applied
// to a block of channels at a time (roi_pooler.h). This file shares out the blocks and the boxes.
#include <algorithm>
#include <span>

#include "pten/core/ceil_div.h"
#include "pten/core/kernel_registry.h"
#include "pten/infermeta/detection.h"
#include "pten/kernels/cpu/engine/outer_grain.h"
#include "pten/kernels/cpu/engine/roi_align/pack_planes.h"
#include "pten/kernels/cpu/engine/roi_align/roi_pooler.h"
#include "pten/kernels/roi_geometry.h"
#include "pten/kernels/views.h"

namespace pten::cpu {
namespace {

// Packing a pixel costs about an eighth of pooling one from scattered planes.
constexpr int64_t kPackingGain = 8;

// `x` is [N, H, W, C]. Channels that are adjacent are read in long runs. Planes make blocks of one
// cache line, so that a packed block of a whole image can stay in the cache.
template <class T>
int64_t ChannelsPerBlock(const DenseTensor& x) {
  constexpr int64_t kLongRun = 1024;
  if (x.strides()[3] == 1) return kLongRun / int64_t{sizeof(T)};
  return x.dims()[3] < kFewChannels ? 1 : kCacheLine / int64_t{sizeof(T)};
}

template <class T>
class RoiAligner {
 public:
  using Plans = std::span<const BoxPlan<T>>;

  RoiAligner(const CPUContext& ctx, const DenseTensor& x, const RoiGeometry& geometry,
             const DenseTensor& out)
      : ctx_(ctx),
        x_(x),
        geometry_(geometry),
        out_(out),
        block_channels_(std::min(ChannelsPerBlock<T>(x), x.dims()[3])) {}

  // Threads take whole blocks if there are plenty, and else share the boxes of each.
  void Run(Plans plans) const {
    const Scratch<Group> groups(ctx_, std::min(std::ssize(plans), x_.dims()[0]));
    int64_t group_count = 0, bytes = 0;
    while (!plans.empty()) {
      const Group& group = groups[group_count++] = FirstGroupOf(plans);
      plans = plans.subspan(group.plans.size());
      bytes += group.bytes;
    }
    const int64_t blocks = CeilDiv(x_.dims()[3], block_channels_);
    const int64_t count = group_count * blocks;
    const int64_t grain = OuterGrain(ctx_, count, bytes / group_count);
    ctx_.ParallelFor(count, grain, [&](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i)
        PoolBlock(groups[i / blocks], i % blocks * block_channels_);
    });
  }

 private:
  // Boxes of one image.
  struct Group {
    Plans plans;
    int64_t bytes;  // That the two passes write for one block.
    bool packs;
  };

  Group FirstGroupOf(Plans plans) const {
    plans = {plans.begin(),
             std::ranges::upper_bound(plans, plans[0].image, {}, &BoxPlan<T>::image)};
    const int64_t rows = geometry_.rows.bins;
    const int64_t cols = geometry_.cols.bins;
    int64_t pooled = 0;
    for (const BoxPlan<T>& plan : plans) pooled += rows * plan.width;
    const bool is_scattered = block_channels_ > 1 && x_.strides()[3] != 1;
    const int64_t pixels = pooled + std::ssize(plans) * rows * cols;
    return {plans, pixels * block_channels_ * int64_t{sizeof(T)},
            is_scattered && pooled > geometry_.rows.pixels * geometry_.cols.pixels / kPackingGain};
  }

  void PoolBlock(const Group& group, int64_t first_channel) const {
    const DenseTensor image = Narrow(x_, 0, group.plans[0].image, 1);
    DenseTensor source = Narrow(image, 3, first_channel, block_channels_);
    if (group.packs) source = PackPlanes(ctx_, source);
    const ChannelBlock block = {
        .pixels = {source.unchecked_data(), ByteStride(source, 1), ByteStride(source, 2)},
        .channel_stride = ByteStride(source, 3),
        .first_channel = first_channel,
        .channels = source.dims()[3]};
    const int64_t count = std::ssize(group.plans);
    const int64_t grain = CeilDiv(kGrainBytes, group.bytes / count);
    ctx_.ParallelFor(count, grain, [&](int64_t begin, int64_t end) {
      RoiPooler<T>(ctx_, geometry_, block, group.plans.subspan(begin, end - begin), out_).Run();
    });
  }

  const CPUContext& ctx_;
  const DenseTensor& x_;  // [N, H, W, C].
  const RoiGeometry& geometry_;
  const DenseTensor& out_;
  const int64_t block_channels_;
};

}  // namespace

template <class T, class Context>
void RoiAlignKernel(const Context& ctx, const DenseTensor& x, const DenseTensor& boxes,
                    const DenseTensor& boxes_num, const IntArray& /*output_size*/,
                    double spatial_scale, int64_t sampling_ratio, bool aligned,
                    DataLayout /*data_format*/, RoiAlignMode mode, DenseTensor* out) {
  using Real = ComputeType<T>;
  const std::span counts(boxes_num.data<int64_t>(), boxes_num.numel());
  CheckBoxesNum(counts.data(), std::ssize(counts), boxes.dims()[0]);
  CheckWorthReading(x);
  ctx.Alloc(out);
  if (out->numel() == 0) return;
  const DenseTensor images = AsPixels(x, out->layout());
  const RoiGeometry geometry =
      GeometryOf(images, *out, spatial_scale, sampling_ratio, aligned, mode);
  RoiPlanner<Real> planner(ctx, geometry, boxes.data<Real>(), counts);
  const RoiAligner<Real> aligner(ctx, images, geometry, *out);
  for (auto plans = planner.Next(); !plans.empty(); plans = planner.Next()) aligner.Run(plans);
}

}  // namespace pten::cpu

PT_REGISTER_KERNEL(roi_align, CPU, ALL_LAYOUT, pten::cpu::RoiAlignKernel, pten::FloatTypes) {
  using enum pten::DataType;
  kernel->InputAt(0).AcceptStrides();
  kernel->InputAt(1).SetDataType(kernel_key.dtype() == FLOAT64 ? FLOAT64 : FLOAT32);
  kernel->InputAt(2).SetDataType(INT64);
}
