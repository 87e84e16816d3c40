// One axis counts the rows, and all the others together the columns. A thread takes a few columns
// down a run of rows. It keeps their taps, and the last input rows blended by those taps, so a
// growing image costs it little more than one blend of registers and one store for each row.
#include <algorithm>
#include <array>
#include <optional>

#include "pten/kernels/gpu/engine/launch.h"
#include "pten/kernels/gpu/engine/resize/blend_columns.h"
#include "pten/kernels/gpu/engine/resize/blend_sum.h"
#include "pten/kernels/gpu/engine/resize/blend_walk.h"
#include "pten/kernels/views.h"

namespace pten::gpu {
namespace {

constexpr int kThreads = 128;

// The columns of a thread, if each has taps of its own. Otherwise it has one pack of channels.
constexpr int kSeparateColumns = 4;

// A long run pays for fetching its taps, and short ones fill the card with a small image.
constexpr int64_t kLongestRun = 16;
constexpr int64_t kShortestRun = 4;
constexpr int64_t kEnoughTiles = 2048;

constexpr int64_t kMaxTableEntries = 1 << 20;

using Table = TapTable<NarrowTap>;

struct Sweep {
  BlendWalk<int32_t> columns;
  Table across[2];  // With two, a column's taps are their products.
  Table down;       // Unless the rows keep their number.
  int32_t height;
  int32_t from_stride;
  int32_t to_stride;
  int32_t run;
  Divisor<int32_t> runs;
  int32_t tiles;
  bool stores_packs;
};

template <class T, int kTaps, bool kShareTaps>
class Columns {
 public:
  static constexpr int kLanes = kShareTaps ? kPackLanes<T> : kSeparateColumns;
  using Row = WeightedSum<float, kLanes>;

  // Columns that are stored one by one are a block's width apart, so that a warp's are adjacent.
  __device__ Columns(const Sweep& sweep, int32_t group)
      : stores_packs_(kShareTaps || sweep.stores_packs) {
    const auto thread = static_cast<int32_t>(threadIdx.x);
#pragma unroll
    for (int i = 0; i < kSets; ++i) {
      const int32_t column =
          group * kThreads * kLanes + (stores_packs_ ? thread * kLanes + i : i * kThreads + thread);
      const auto at = sweep.columns[std::min(column, sweep.columns.count() - 1)];
      targets_[i] = column < sweep.columns.count() ? at.to : kNowhere;
#pragma unroll
      for (int k = 0; k < kTaps; ++k) {
        taps_[i][k] = TapOf(sweep, at, k);
        taps_[i][k].offset += at.from;
      }
    }
  }

  __device__ bool empty() const { return targets_[0] == kNowhere; }

  __device__ Row Blend(const T* __restrict__ x, int32_t row_offset) const {
    Pack<T, kSetLanes> values[kSets][kTaps];
#pragma unroll
    for (int i = 0; i < kSets; ++i) {
#pragma unroll
      for (int k = 0; k < kTaps; ++k) {
        values[i][k] = Load<kSetLanes>(x + (row_offset + taps_[i][k].offset));
      }
    }
    Row row;
#pragma unroll
    for (int i = 0; i < kSets; ++i) {
      WeightedSum<float, kSetLanes> sum;
#pragma unroll
      for (int k = 0; k < kTaps; ++k) sum.Add(taps_[i][k].weight, values[i][k]);
#pragma unroll
      for (int lane = 0; lane < kSetLanes; ++lane) row[i * kSetLanes + lane] = sum[lane];
    }
    return row;
  }

  __device__ void Write(const Row& row, T* __restrict__ out, int32_t row_offset) const {
    const Pack<T, kLanes> values = row.template As<T>();
    if (stores_packs_) return Store(values, out + (row_offset + targets_[0]));
#pragma unroll
    for (int i = 0; i < kSets; ++i) {
      if (targets_[i] != kNowhere) out[row_offset + targets_[i]] = values[i];
    }
  }

 private:
  static constexpr int kSets = kShareTaps ? 1 : kLanes;
  static constexpr int kSetLanes = kLanes / kSets;
  static constexpr int32_t kNowhere = -1;

  __device__ static NarrowTap TapOf(const Sweep& sweep, const BlendPosition<int32_t>& at, int k) {
    if (kTaps == 2 || sweep.across[0].width == kTaps) return sweep.across[0].At(at.outputs[0], k);
    const NarrowTap outer = sweep.across[0].At(at.outputs[0], k / 2);
    const NarrowTap inner = sweep.across[1].At(at.outputs[1], k % 2);
    return {outer.offset + inner.offset, outer.weight * inner.weight};
  }

  NarrowTap taps_[kSets][kTaps];
  int32_t targets_[kSets];
  bool stores_packs_;
};

template <int kTaps, class T, class ThreadColumns>
__device__ void BlendRun(const Sweep& sweep, const ThreadColumns& columns, int32_t begin,
                         int32_t end, const T* __restrict__ x, T* __restrict__ out) {
  using Row = typename ThreadColumns::Row;
  Row rows[kTaps];
  int32_t held[kTaps] = {};
#pragma unroll 1
  for (int32_t j = begin; j < end; ++j) {
    NarrowTap taps[kTaps];
    bool stays = j > begin;
    bool advances = j > begin;
#pragma unroll
    for (int k = 0; k < kTaps; ++k) {
      taps[k] = sweep.down.At(j, k);
      stays = stays && taps[k].offset == held[k];
      if (k + 1 < kTaps) advances = advances && taps[k].offset == held[k + 1];
      held[k] = taps[k].offset;
    }
    const int kept = advances ? kTaps - 1 : 0;
#pragma unroll 1
    for (int fresh = stays ? kTaps : kept; fresh < kTaps; ++fresh) {
#pragma unroll
      for (int k = 1; k < kTaps; ++k) rows[k - 1] = rows[k];
      rows[kTaps - 1] = columns.Blend(x, sweep.down.At(j, fresh).offset);
    }
    Row sum;
#pragma unroll
    for (int k = 0; k < kTaps; ++k) sum.Add(taps[k].weight, rows[k]);
    columns.Write(sum, out, j * sweep.to_stride);
  }
}

// The runs of a group of columns are neighbouring tiles, so the rows that they share are in cache.
// Without a number of blocks to aim for, the compiler saves registers by loading one tap at a time.
template <class T, int kTapsDown, int kTapsAcross, bool kShareTaps>
__global__ void __launch_bounds__(kThreads, kTapsAcross > 2 ? 5 : 8)
    SweepColumns(const T* __restrict__ x, T* __restrict__ out,
                 const __grid_constant__ Sweep sweep) {
  for (const int32_t tile : BlockRange(sweep.tiles)) {
    const auto [group, run] = sweep.runs.Divide(tile);
    const Columns<T, kTapsAcross, kShareTaps> columns(sweep, group);
    if (columns.empty()) continue;
    const int32_t begin = run * sweep.run;
    const int32_t end = std::min(begin + sweep.run, sweep.height);
    if constexpr (kTapsDown > 1) {
      BlendRun<kTapsDown>(sweep, columns, begin, end, x, out);
    } else {
      // Two rows at a time, for more loads in flight.
#pragma unroll 1
      for (int32_t j = begin; j < end; j += 2) {
        const auto row = columns.Blend(x, j * sweep.from_stride);
        const auto next = columns.Blend(x, std::min(j + 1, end - 1) * sweep.from_stride);
        columns.Write(row, out, j * sweep.to_stride);
        if (j + 1 < end) columns.Write(next, out, (j + 1) * sweep.to_stride);
      }
    }
  }
}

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
  const int64_t groups = CeilDiv(out.numel() / height, kThreads * lanes);
  const int64_t longest = std::clamp(groups * height / kEnoughTiles, kShortestRun, kLongestRun);
  const int64_t runs = CeilDiv(height, longest);
  const Sweep sweep = {.columns = BlendWalk<int32_t>(shape),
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
           {BlocksFor(ctx, sweep.tiles), kThreads}, x.strided_data<T>(), out.strided_data<T>(),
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
