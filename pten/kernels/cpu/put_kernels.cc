// The values for one element must arrive in order, so a thread takes whole lines along the axis.
// Where the lines are few and move together, as in scatter, it takes a window of the axis instead,
// and passes over the indices that lie outside.
#include "pten/kernels/put_kernels.h"

#include <algorithm>
#include <atomic>
#include <type_traits>

#include "pten/core/ceil_div.h"
#include "pten/infermeta/creation.h"
#include "pten/infermeta/elementwise.h"
#include "pten/kernels/cpu/engine/copy.h"
#include "pten/kernels/cpu/engine/footprint.h"
#include "pten/kernels/cpu/engine/indices.h"
#include "pten/kernels/cpu/engine/put_loops.h"
#include "pten/kernels/cpu/engine/scratch_budget.h"
#include "pten/kernels/funcs/put.h"
#include "pten/kernels/lines.h"
#include "pten/kernels/lookup.h"
#include "pten/kernels/views.h"

namespace pten::cpu {
namespace {

enum Operand : uint8_t { kTarget, kValues, kIndices };

// The values that are worth a thread.
constexpr int64_t kGrainValues = 16 << 10;

// As many lines as can each keep a cache line of every operand in the L1 cache.
constexpr int64_t kMostLinesAbreast = 128;

// Indices, and the part of the axis that a target holds.
struct Placement {
  DenseTensor indices;  // In the shape of the values.
  int axis;
  int64_t axis_size;
  int64_t first;
};

// Lines advance together if they are closer to each other than their own elements, or short.
bool GoAbreast(const Lines& lines) {
  const WalkAxis across = lines.around[0];
  const bool is_closer = across.strides[kTarget] < lines.along.strides[kTarget];
  return is_closer ? across.size > 1 : lines.along.size < std::min<int64_t>(across.size, 8);
}

// Returns whether every index was in range.
bool Put(const CPUContext& ctx, const Placement& at, const DenseTensor& given, PutReduce reduce,
         const DenseTensor& target) {
  const DenseTensor values = Stretched(given, at.indices.dims());
  const Lines lines(values.dims(), at.axis, {&target.meta(), &values.meta(), &at.indices.meta()});
  const PutLoop loop = PutLoopFor(values.dtype(), reduce);
  const WalkAxis across = lines.around[0];
  const bool go_abreast = GoAbreast(lines);
  const bool has_runs = go_abreast && across.strides[kIndices] == 0;

  const int64_t size = target.dims()[at.axis];
  const bool has_windows = has_runs && across.size * across.strides[kTarget] >= kCacheLine &&
                           lines.count / across.size < ctx.num_threads() &&
                           size >= ctx.num_threads();
  const int64_t windows =
      has_windows ? std::min<int64_t>(ctx.num_threads(), CeilDiv(values.numel(), kGrainValues)) : 1;
  const int64_t window = CeilDiv(size, windows);
  const int64_t grain = RoundUp(CeilDiv(kGrainValues, lines.along.size),
                                has_runs     ? std::min<int64_t>(across.size, 1024)
                                : go_abreast ? 32
                                             : 1);
  const int64_t most = go_abreast && !has_runs ? kMostLinesAbreast : lines.count;

  std::atomic<bool> all_fit = true;
  const auto put_run = [&](int64_t first, const Lines::Offsets& offsets, int64_t count) {
    const auto patch = [&](const DenseTensor& tensor, Operand k) {
      const Patch by_line = {tensor.unchecked_data() + offsets[k], across.strides[k],
                             k == kTarget ? 0 : lines.along.strides[k]};
      return go_abreast ? Transposed(by_line) : by_line;
    };
    PutTile tile = {
        .extent = go_abreast ? Extent{lines.along.size, count} : Extent{count, lines.along.size},
        .lines = patch(target, kTarget),
        .values = patch(values, kValues),
        .indices = patch(at.indices, kIndices),
        .has_wide_indices = at.indices.dtype() == DataType::INT64,
        .axis_size = at.axis_size,
        .axis_stride = lines.along.strides[kTarget],
        .window_first = at.first + first,
        .window_size = std::min(window, size - first)};
    tile.lines.data += first * tile.axis_stride;
    if (!loop(tile)) all_fit = false;
  };
  ctx.ParallelFor(CeilDiv(size, window), 1, [&](int64_t number, int64_t last) {
    for (; number < last; ++number) {
      ctx.ParallelFor(lines.count, grain, [&](int64_t begin, int64_t end) {
        lines.ForEachRun(begin, end, most, [&](const Lines::Offsets& offsets, int64_t count) {
          put_run(number * window, offsets, count);
        });
      });
    }
  });
  return all_fit;
}

DenseTensor Filled(const CPUContext& ctx, const DDim& dims, const Scalar& value) {
  DenseTensor tensor;
  tensor.set_meta({value.dtype(), dims});
  KernelFor<ops::full>(ctx, value.dtype())(ctx, dims, value, value.dtype(), CPUPlace(), &tensor);
  return tensor;
}

// Folds the values into `totals`, which begin as the elements of x.
bool Fold(const CPUContext& ctx, const PutJob& job, const Placement& at, const DenseTensor& values,
          const DenseTensor& totals) {
  if (!job.include_self && job.reduce != PutReduce::kAssign) {
    const Scalar identity = VisitDataType(totals.dtype(), [&]<class T>(TypeTag<T>) -> Scalar {
      return funcs::PutIdentity<funcs::PutTotal<T>>(job.reduce);
    });
    Put(ctx, at, Filled(ctx, {}, identity), PutReduce::kAssign, totals);
  }
  return Put(ctx, at, values, job.reduce, totals);
}

// Divides the sums of the elements that had a value.
template <class Total>
void Average(const CPUContext& ctx, const DenseTensor& sums, const DenseTensor& counts,
             bool include_self) {
  auto* const sum = sums.data<Total>();
  const auto* const count = counts.data<int64_t>();
  ctx.ParallelFor(sums.numel(), kGrainValues, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      if (count[i] > 0) sum[i] = funcs::PutMean(sum[i], count[i] + (include_self ? 1 : 0));
    }
  });
}

void Cast(const CPUContext& ctx, const DenseTensor& from, DenseTensor to) {
  KernelFor<ops::cast>(ctx, from.dtype())(ctx, from, to.dtype(), &to);
}

// A mean needs a count for each element, and a half a wider total. They are kept for one box of the
// result at a time.
bool FoldByBoxes(const CPUContext& ctx, const PutJob& job, const Placement& whole) {
  const int64_t room = ((12 << 20) + StoredBytes(job.x)) / int64_t{sizeof(int64_t) + sizeof(float)};
  const BoxGrid boxes(job.out.dims(), InnermostBox(job.out.dims(), room));
  bool all_fit = true;
  for (int64_t number = 0; number < boxes.size(); ++number) {
    const auto [first, dims] = boxes[number];
    Placement at = {whole.indices, job.axis, whole.axis_size, first[job.axis]};
    DenseTensor values = job.values;
    for (int i = 0; i < dims.size(); ++i) {
      if (i == job.axis) continue;
      const int64_t start = std::min(first[i], values.dims()[i]);
      values = Narrow(values, i, start, dims[i]);
      at.indices = Narrow(at.indices, i, start, dims[i]);
    }
    if (values.numel() == 0) continue;

    const DenseTensor part = Box(job.out, first, dims);
    const bool widens = IsHalf(part.dtype());
    const DenseTensor totals =
        widens ? DenseTensor(ctx.allocator(), {DataType::FLOAT32, dims}) : part;
    if (widens) Cast(ctx, part, totals);
    all_fit &= Fold(ctx, job, at, values, totals);
    if (job.reduce == PutReduce::kMean) {
      const DenseTensor counts = Filled(ctx, dims, int64_t{0});
      Put(ctx, at, Filled(ctx, {}, int64_t{1}), PutReduce::kAdd, counts);
      VisitDataType(totals.dtype(), [&]<class T>(TypeTag<T>) {
        if constexpr (std::is_arithmetic_v<T> && !std::is_same_v<T, bool>) {
          Average<T>(ctx, totals, counts, job.include_self);
        }
      });
    }
    if (widens) Cast(ctx, totals, part);
  }
  return all_fit;
}

void RunPut(const CPUContext& ctx, const PutJob& job) {
  const auto check = [&] { CheckIndices(ctx, job.indices, job.x.dims(), job.axis); };
  const bool is_empty = job.x.numel() == 0 || job.values.numel() == 0;
  // Nobody sees a new result after an error, so its indices can be checked as they are used.
  if (!job.out_is_new || is_empty) check();
  if (!job.is_in_place()) Copy(ctx, job.x, job.out);
  if (is_empty) return;
  const Placement at = {Stretched(job.indices, job.values.dims()), job.axis, job.x.dims()[job.axis],
                        0};
  const bool needs_scratch =
      job.reduce == PutReduce::kMean || (IsHalf(job.x.dtype()) && job.reduce != PutReduce::kAssign);
  const bool all_fit =
      needs_scratch ? FoldByBoxes(ctx, job, at) : Fold(ctx, job, at, job.values, job.out);
  if (!all_fit) check();
}

}  // namespace
}  // namespace pten::cpu

PT_REGISTER_PUT_KERNELS(CPU, pten::cpu::RunPut)
