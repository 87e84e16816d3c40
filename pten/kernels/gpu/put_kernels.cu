// The indices of each line are sorted, stably. The values for one element are then adjacent and in
// order, so one thread can fold them, or pick the last, with no atomics.
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "pten/infermeta/sort.h"
#include "pten/kernels/funcs/put.h"
#include "pten/kernels/gpu/engine/copy.h"
#include "pten/kernels/gpu/engine/elementwise.h"
#include "pten/kernels/gpu/engine/indices.h"
#include "pten/kernels/gpu/engine/reduce/axis_walk.h"
#include "pten/kernels/lines.h"
#include "pten/kernels/lookup.h"
#include "pten/kernels/put_kernels.h"

namespace pten::gpu {
namespace {

// The values of all lines, each line in the order of its sorted indices.
class SortedValues {
 public:
  // A value is known by its offsets in these, as if nothing had been sorted, and by its rank.
  enum Operand : uint8_t { kOut, kValues, kIndices, kRank };
  using Slot = Lines::Offsets;

  SortedValues(const PutJob& job, const DenseTensor& sorted, const DenseTensor& order)
      : out_(job.out.unchecked_data()),
        values_(job.values.unchecked_data()),
        sorted_(Indices::In(sorted)),
        order_(order.data<int64_t>()) {
    const MetaTensor positions(DataType::UINT8, sorted.dims());  // A byte is then an element.
    Lines lines(job.values.dims(), job.axis, {&job.out.meta(), &job.values.meta(), &positions});
    lines.along.strides[kRank] = 1;
    length_ = lines.along.size;
    strides_ = lines.along.strides;
    lines.around.Add(lines.along);
    lines.around.Merge();
    for (const WalkAxis& axis : lines.around) slots_.Append(axis.size, axis.strides);
  }

  __host__ __device__ int64_t size() const { return slots_.size(); }
  __device__ Slot operator[](int64_t number) const { return slots_[number]; }

  // Whether the line has a value `step` further on that goes to the same element.
  __device__ bool Shares(const Slot& slot, int64_t step) const {
    const int64_t rank = slot[kRank] + step;
    return rank >= 0 && rank < length_ &&
           sorted_.At(slot[kIndices] + step * strides_[kIndices]) == sorted_.At(slot[kIndices]);
  }

  template <class T>
  __device__ T Value(const Slot& slot, int64_t step) const {
    const int64_t shift = order_[slot[kIndices] + step * strides_[kIndices]] - slot[kRank];
    return *reinterpret_cast<const T*>(values_ + (slot[kValues] + shift * strides_[kValues]));
  }

  template <class T>
  __device__ T& Element(const Slot& slot) const {
    const int64_t shift = sorted_.At(slot[kIndices]) - slot[kRank];
    return *reinterpret_cast<T*>(out_ + (slot[kOut] + shift * strides_[kOut]));
  }

 private:
  std::byte* out_;
  const std::byte* values_;
  Indices sorted_;
  const int64_t* order_;
  int64_t length_ = 0;
  Lines::Offsets strides_ = {};
  AxisWalk<int64_t, kMaxOperands> slots_;
};

template <class T>
__global__ void __launch_bounds__(kBlockThreads)
    AssignLast(const __grid_constant__ SortedValues values) {
  for (const int64_t number : ThreadRange(values.size())) {
    const SortedValues::Slot slot = values[number];
    if (!values.Shares(slot, 1)) values.Element<T>(slot) = values.Value<T>(slot, 0);
  }
}

template <class T>
__global__ void __launch_bounds__(kBlockThreads)
    FoldFromFirst(const __grid_constant__ SortedValues values, PutReduce reduce, bool include_self,
                  funcs::PutTotal<T> identity) {
  using Total = funcs::PutTotal<T>;
  for (const int64_t number : ThreadRange(values.size())) {
    const SortedValues::Slot slot = values[number];
    if (values.Shares(slot, -1)) continue;
    T& element = values.Element<T>(slot);
    Total total = include_self ? static_cast<Total>(element) : identity;
    int64_t count = 0;
    do {
      const auto value = static_cast<Total>(values.Value<T>(slot, count));
      total = funcs::VisitPutFold<T>(reduce, [&](auto fold) { return fold(total, value); });
    } while (values.Shares(slot, ++count));
    if constexpr (!kIsComplex<T>) {
      if (reduce == PutReduce::kMean) total = funcs::PutMean(total, count + (include_self ? 1 : 0));
    }
    element = static_cast<T>(total);
  }
}

void RunPut(const GPUContext& ctx, const PutJob& job) {
  const DenseTensor indices = CheckedIndices(ctx, job.indices, job.x.dims(), job.axis);
  if (!job.is_in_place()) Copy(ctx, job.x, job.out);
  if (job.values.numel() == 0) return;

  DenseTensor sorted(ctx.allocator(), indices.meta());
  DenseTensor order(ctx.allocator(), {DataType::INT64, indices.dims()});
  KernelFor<ops::topk>(ctx, indices.dtype())(ctx, indices, indices.dims()[job.axis], job.axis,
                                             /*largest=*/false, /*sorted=*/true, &sorted, &order);
  const SortedValues values(job, sorted, order);
  const Grid grid = GridFor(ctx, values.size());
  if (job.reduce == PutReduce::kAssign) {
    return VisitElementBits(job.x.dtype(),
                            [&]<class T>(TypeTag<T>) { Launch(ctx, AssignLast<T>, grid, values); });
  }
  VisitDataType(job.x.dtype(), [&]<class T>(TypeTag<T>) {
    if constexpr (!std::is_same_v<T, bool>) {
      Launch(ctx, FoldFromFirst<T>, grid, values, job.reduce, job.include_self,
             funcs::PutIdentity<funcs::PutTotal<T>>(job.reduce));
    }
  });
}

}  // namespace
}  // namespace pten::gpu

PT_REGISTER_PUT_KERNELS(GPU, pten::gpu::RunPut)
