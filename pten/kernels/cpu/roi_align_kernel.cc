// roi_align as two passes of pooling, over rows and then columns, with vectors along the channels.
// A box's samples are merged into one weight for each row and column (roi_plan.h), and then applied
// to a block of channels at a time (roi_pooler.h). This file shares out the blocks and the boxes.
#include <algorithm>
#include <span>
#include <utility>

#include "pten/core/ceil_div.h"
#include "pten/core/kernel_registry.h"
#include "pten/infermeta/detection.h"
#include "pten/kernels/cpu/engine/outer_grain.h"
#include "pten/kernels/cpu/engine/pack_planes.h"
#include "pten/kernels/cpu/engine/roi_pooler.h"
#include "pten/kernels/cpu/engine/views.h"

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

// Orders boxes along strips of the image, so that each finds the pixels of the last in the cache.
template <class T>
std::pair<int64_t, int64_t> PlaceOf(const BoxPlan<T>& plan) {
  constexpr int64_t kStripRows = 16;
  if (plan.rows[0].taps.empty() || plan.spans.empty()) return {};
  return {plan.rows[0].taps[0].row / kStripRows, plan.spans[0].first};
}

template <class T>
class RoiAligner {
 public:
  RoiAligner(const CPUContext& ctx, const DenseTensor& x, const RoiGeometry& geometry,
             const DenseTensor& out)
      : ctx_(ctx),
        x_(x),
        geometry_(geometry),
        out_(out),
        block_channels_(std::min(ChannelsPerBlock<T>(x), x.dims()[3])) {}

  void Run(std::span<const T> boxes, std::span<const int64_t> boxes_num) const {
    int64_t image = 0, image_end = boxes_num[0];
    for (int64_t done = 0; done < std::ssize(boxes) / 4;) {
      const RoiPlans<T> plans(ctx_, geometry_, boxes, done);
      const Scratch<Group> groups(ctx_, std::min(std::ssize(plans.boxes()), std::ssize(boxes_num)));
      size_t count = 0;
      for (std::span<BoxPlan<T>> rest = plans.boxes(); !rest.empty(); ++count) {
        while (done == image_end) image_end += boxes_num[static_cast<size_t>(++image)];
        const auto size = static_cast<size_t>(std::min(std::ssize(rest), image_end - done));
        groups[count] = GroupOf(image, rest.first(size));
        rest = rest.subspan(size);
        done += static_cast<int64_t>(size);
      }
      PoolGroups(groups.first(count));
    }
  }

 private:
  // Boxes of one image.
  struct Group {
    int64_t image;
    std::span<const BoxPlan<T>> plans;
    int64_t bytes;  // That the two passes write for one block.
    bool packs;
  };

  Group GroupOf(int64_t image, std::span<BoxPlan<T>> plans) const {
    std::ranges::sort(plans, {}, PlaceOf<T>);
    const auto [rows, cols] = geometry_.bins;
    int64_t pooled = 0;
    for (const BoxPlan<T>& plan : plans) pooled += rows * plan.width;
    const bool is_scattered = block_channels_ > 1 && x_.strides()[3] != 1;
    const int64_t pixels = pooled + std::ssize(plans) * rows * cols;
    return {image, plans, pixels * block_channels_ * int64_t{sizeof(T)},
            is_scattered && pooled > geometry_.image.rows * geometry_.image.cols / kPackingGain};
  }

  // Threads take whole blocks if there are plenty, and else share the boxes of each.
  void PoolGroups(std::span<const Group> groups) const {
    const int64_t blocks = CeilDiv(x_.dims()[3], block_channels_);
    const int64_t count = std::ssize(groups) * blocks;
    int64_t bytes = 0;
    for (const Group& group : groups) bytes += group.bytes;
    const int64_t grain = OuterGrain(ctx_, count, bytes / std::ssize(groups));
    ctx_.ParallelFor(count, grain, [&](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i) {
        PoolBlock(groups[static_cast<size_t>(i / blocks)], i % blocks * block_channels_);
      }
    });
  }

  void PoolBlock(const Group& group, int64_t first_channel) const {
    DenseTensor source = Narrow(Narrow(x_, 0, group.image, 1), 3, first_channel, block_channels_);
    if (group.packs) source = PackPlanes(ctx_, source);
    const ChannelBlock block = {
        .pixels = {source.unchecked_data(), ByteStride(source, 1), ByteStride(source, 2)},
        .channel_stride = ByteStride(source, 3),
        .first_channel = first_channel,
        .channels = source.dims()[3]};
    const int64_t count = std::ssize(group.plans);
    const int64_t grain = CeilDiv(kGrainBytes, group.bytes / count);
    ctx_.ParallelFor(count, grain, [&](int64_t begin, int64_t end) {
      const std::span plans(group.plans.begin() + begin, group.plans.begin() + end);
      RoiPooler<T>(ctx_, geometry_, block, plans, out_).Run();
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
  CheckBoxesNum(boxes_num.data<int64_t>(), boxes_num.numel(), boxes.dims()[0]);
  ctx.Alloc(out);
  if (out->numel() == 0) return;
  const DDim channels_last = IsChannelsLast(out->layout()) ? DDim{0, 1, 2, 3} : DDim{0, 2, 3, 1};
  const DenseTensor images = Permuted(x, channels_last);
  const DDim result = Permuted(*out, channels_last).dims();
  const RoiGeometry geometry = {
      .image = {images.dims()[1], images.dims()[2]},
      .bins = {result[1], result[2]},
      .sampling = {static_cast<float>(spatial_scale), sampling_ratio, aligned},
      .takes_max = mode == RoiAlignMode::kMax};
  RoiAligner<Real>(ctx, images, geometry, *out)
      .Run({boxes.data<Real>(), static_cast<size_t>(boxes.numel())},
           {boxes_num.data<int64_t>(), static_cast<size_t>(boxes_num.numel())});
}

}  // namespace pten::cpu

PT_REGISTER_KERNEL(roi_align, CPU, ALL_LAYOUT, pten::cpu::RoiAlignKernel, pten::FloatTypes) {
  using enum pten::DataType;
  kernel->InputAt(0).AcceptStrides();
  kernel->InputAt(1).SetDataType(kernel_key.dtype() == FLOAT64 ? FLOAT64 : FLOAT32);
  kernel->InputAt(2).SetDataType(INT64);
}
