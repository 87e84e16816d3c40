#include <algorithm>
#include <array>
#include <optional>

#include "pten/kernels/gpu/engine/launch.h"
#include "pten/kernels/gpu/engine/resize/blend_columns.h"
#include "pten/kernels/gpu/engine/resize/column_sweep.h"
#include "pten/kernels/views.h"

namespace pten::gpu {
namespace {

// A long run pays for fetching its taps, and short ones fill the card with a small image.
constexpr int64_t kLongestRun = 16;
constexpr int64_t kShortestRun = 4;
constexpr int64_t kEnoughTiles = 2048;

constexpr int64_t kMaxTableEntries = 1 << 20;

enum class Kind : uint8_t { kLinear, kBilinear, kTrilinear, kBicubic };

template <class T, bool kShareTaps>
auto* KernelOf(Kind kind) {
  if (kind == Kind::kBicubic) return SweepColumns<T, 4, 4, kShareTaps>;
  if (kind == Kind::kTrilinear) return SweepColumns<T, 2, 4, kShareTaps>;
  return kind == Kind::kBilinear ? SweepColumns<T, 2, 2, kShareTaps> : SweepColumns<T, 1, 2, false>;
}

struct Plan {
  Kind kind;
  int row_axis;
  std::array<Pass, kMaxTables> passes;  // Those across, and then the one down.
};

// Other filters with as few taps count as linear or cubic.
std::optional<Plan> PlanFor(const DDim& dims, std::span<const Pass> passes) {
  const int64_t taps = std::ranges::max(passes, {}, &Pass::width).width;
  if (passes.size() == 1 && taps <= 2 && passes[0].axis > 0) {
    const int64_t* longest = std::max_element(dims.begin(), dims.begin() + passes[0].axis);
    return Plan{Kind::kLinear, static_cast<int>(longest - dims.begin()), {passes[0]}};
  }
  if (passes.size() == 2 && taps <= 4) {
    const Kind kind = taps <= 2 ? Kind::kBilinear : Kind::kBicubic;
    return Plan{kind, passes[0].axis, {passes[1], passes[0]}};
  }
  if (passes.size() == 3 && taps <= 2) {
    return Plan{Kind::kTrilinear, passes[1].axis, {passes[0], passes[2], passes[1]}};
  }
  return std::nullopt;
}

void Run(const GPUContext& ctx, const DenseTensor& x, const Plan& plan, size_t axes,
         const DenseTensor& out) {
  const std::span<const Pass> passes(plan.passes.data(), axes);
  DDim strides;
  for (const Pass& pass : passes) strides.push_back(x.strides()[pass.axis]);
  const TapTables<NarrowTap> tables = ListTaps<NarrowTap>(ctx, passes, strides);

  const BlendShape shape(x.meta(), passes.first(std::max<size_t>(axes - 1, 1)),
                         Narrow(out, plan.row_axis, 0, 1).meta());
  const int64_t height = out.dims()[plan.row_axis];
  const int64_t from_stride = x.dims()[plan.row_axis] > 1 ? x.strides()[plan.row_axis] : 0;
  const int64_t to_stride = height > 1 ? out.strides()[plan.row_axis] : 0;
  const int64_t size = ElementSize(x.dtype());
  const auto is_aligned = [&](const DenseTensor& tensor, int64_t stride, int lanes) {
    return stride % lanes == 0 &&
           IsAligned(tensor.strided_data(), static_cast<size_t>(lanes * size));
  };
  const auto pack = static_cast<int>(kPackBytes / size);
  const bool share_taps = plan.kind != Kind::kLinear && shape.LoadsPacks(pack) &&
                          is_aligned(x, from_stride, pack) && is_aligned(out, to_stride, pack);
  // Adjacent columns in each thread spread the loads of a warp, which a shrinking cannot afford.
  const bool stores_packs = out.numel() >= x.numel() && shape.StoresPacks(kSeparateColumns) &&
                            is_aligned(out, to_stride, kSeparateColumns);

  const int64_t lanes = share_taps ? pack : kSeparateColumns;
  const int64_t groups = CeilDiv(out.numel() / height, kSweepThreads * lanes);
  const int64_t longest = std::clamp(groups * height / kEnoughTiles, kShortestRun, kLongestRun);
  const int64_t runs = CeilDiv(height, longest);
  const ColumnSweep sweep = {.columns = BlendWalk<int32_t>(shape),
                             .across = {tables[0], tables[1]},
                             .down = tables[axes - 1],
                             .height = static_cast<int32_t>(height),
                             .from_stride = static_cast<int32_t>(from_stride),
                             .to_stride = static_cast<int32_t>(to_stride),
                             .run = static_cast<int32_t>(CeilDiv(height, runs)),
                             .runs = Divisor<int32_t>(runs),
                             .tiles = static_cast<int32_t>(groups * runs),
                             .stores_packs = stores_packs};
  VisitNarrowFloat(x.dtype(), [&]<class T>(TypeTag<T>) {
    Launch(ctx, share_taps ? KernelOf<T, true>(plan.kind) : KernelOf<T, false>(plan.kind),
           {BlocksFor(ctx, sweep.tiles), kSweepThreads}, x.strided_data<T>(), out.strided_data<T>(),
           sweep);
  });
}

}  // namespace

bool BlendColumns(const GPUContext& ctx, const DenseTensor& x, std::span<const Pass> passes,
                  const DenseTensor& out) {
  if (!SuitsNarrowKernels(ctx, x.meta()) || !SuitsNarrowKernels(ctx, out.meta())) return false;
  std::optional<Plan> plan = PlanFor(out.dims(), passes);
  if (!plan) return false;
  int64_t entries = 0;
  for (Pass& pass : plan->passes) {
    pass.width = plan->kind == Kind::kBicubic ? 4 : 2;
    entries += pass.count * pass.width;
  }
  if (entries > kMaxTableEntries) return false;
  Run(ctx, x, *plan, passes.size(), out);
  return true;
}

}  // namespace pten::gpu
