#include <optional>

#include "pten/core/kernel_registry.h"
#include "pten/infermeta/creation.h"
#include "pten/infermeta/normalization.h"
#include "pten/kernels/gpu/engine/copy.h"
#include "pten/kernels/gpu/engine/group_norm/split_pixels.h"
#include "pten/kernels/gpu/engine/group_norm/split_planes.h"
#include "pten/kernels/gpu/engine/group_norm/whole_groups.h"
#include "pten/kernels/lookup.h"
#include "pten/kernels/views.h"

namespace pten::gpu {
namespace {

// Up to this size a warp takes many neighbouring groups, and uses all of the memory that it
// fetches.
constexpr int64_t kTinyGroup = 64;

// Fewer adjacent bytes than this would waste too much of the sectors at their ends.
constexpr int64_t kWideRowBytes = 64;

// A plane of fewer pixels would leave most of a transposed tile empty.
constexpr int64_t kMinTransposedPixels = 65;

template <class T>
ChannelValues<T> ValuesOf(const std::optional<DenseTensor>& parameter, ComputeType<T> absent) {
  using F = ComputeType<T>;
  if (!parameter) return {nullptr, nullptr, absent};
  if (parameter->dtype() == DataTypeOf<F>()) return {parameter->data<F>(), nullptr, absent};
  return {nullptr, parameter->data<T>(), absent};
}

template <class T>
bool SuitsOneTeam(const GroupNorm<T>& job) {
  const bool is_one_run = !job.x_has_pixels || job.pixels == 1 || job.groups.value() == 1;
  if (!is_one_run && job.channels * job.pixels > INT32_MAX) return false;
  const bool has_wide_rows = job.group_channels.value() * int64_t{sizeof(T)} >= kWideRowBytes;
  return job.group_size() <= (is_one_run || has_wide_rows ? kMaxWholeGroup : kTinyGroup);
}

// Picks the kernels by how x lies in memory. Any other view is copied to y, and normalised there.
template <class T>
void Normalize(const GPUContext& ctx, GroupNorm<T> job, const DenseTensor& x,
               const DenseTensor& y) {
  // Packs decide the order of the sums, so whether there are any must not hang on an address.
  const auto suits_packs = [&](const DenseTensor& tensor) {
    return job.channels * job.pixels % kPackLanes<T> != 0 || IsAligned(tensor.unchecked_data());
  };
  if (!suits_packs(y)) {
    const DenseTensor aligned(ctx.allocator(), {y.dtype(), y.dims(), y.layout()});
    Normalize(ctx, job, x, aligned);
    return Copy(ctx, aligned, y);
  }
  job.x = x.strided_data<T>();
  job.y = y.data<T>();
  job.x_has_pixels = job.pixels == 1 || (job.channels > 1 && IsChannelsLast(y.layout()));

  if (!IsChannelsLast(y.layout()) && !x.is_contiguous() && job.pixels >= kMinTransposedPixels &&
      suits_packs(x) && MovedAxis(x, 1, x.dims().size() - 1).is_contiguous()) {
    job.x_has_pixels = true;
    return NormalizeSplitPixels(ctx, job, /*y_has_planes=*/true);
  }
  if (!x.is_contiguous() || !suits_packs(x)) {
    Copy(ctx, x, y);
    job.x = job.y;
  }
  if (SuitsOneTeam(job)) return NormalizeWholeGroups(ctx, job);
  job.x_has_pixels ? NormalizeSplitPixels(ctx, job, /*y_has_planes=*/false)
                   : NormalizeSplitPlanes(ctx, job);
}

template <class T, class Context>
void GroupNormKernel(const Context& ctx, const DenseTensor& x, int num_groups, double epsilon,
                     const std::optional<DenseTensor>& weight,
                     const std::optional<DenseTensor>& bias, DataLayout /*data_format*/,
                     DenseTensor* y, DenseTensor* mean, DenseTensor* variance) {
  using F = ComputeType<T>;
  ctx.Alloc(y);
  F* means = ctx.template Alloc<F>(mean);
  F* variances = ctx.template Alloc<F>(variance);
  if (x.numel() == 0) {
    constexpr DataType kType = DataTypeOf<F>();
    for (DenseTensor* statistic : {mean, variance}) {
      KernelFor<ops::full>(ctx, kType)(ctx, statistic->dims(), 0, kType, ctx.GetPlace(), statistic);
    }
    return;
  }

  const int64_t channels = x.dims().at(IsChannelsLast(y->layout()) ? -1 : 1);
  const GroupNorm<T> job = {.group_count = mean->numel(),
                            .groups = Divisor<int64_t>(num_groups),
                            .group_channels = Divisor<int64_t>(channels / num_groups),
                            .channels = channels,
                            .pixels = x.numel() / x.dims()[0] / channels,
                            .weight = ValuesOf<T>(weight, 1),
                            .bias = ValuesOf<T>(bias, 0),
                            .epsilon = epsilon,
                            .mean = means,
                            .variance = variances};
  Normalize(ctx, job, x, *y);
}

}  // namespace
}  // namespace pten::gpu

PT_REGISTER_KERNEL(group_norm, GPU, ALL_LAYOUT, pten::gpu::GroupNormKernel, pten::FloatTypes) {
  kernel->InputAt(0).AcceptStrides();
}
