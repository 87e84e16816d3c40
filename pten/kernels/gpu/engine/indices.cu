#include <algorithm>
#include <span>
#include <vector>

#include "pten/kernels/bad_index.h"
#include "pten/kernels/funcs/indices.h"
#include "pten/kernels/gpu/engine/indices.h"
#include "pten/kernels/gpu/engine/launch.h"
#include "pten/kernels/scratch.h"

namespace pten::gpu {
namespace {

using Position = Indices::Position;

constexpr int kLoads = 8;  // That a thread has in flight.
constexpr int kMaxThreads = 1024;

// One block checks this many in about the time that a second launch would take.
constexpr int64_t kMaxForOneBlock = int64_t{2} * kLoads * kMaxThreads;

__global__ void ClearVerdict(Position* first_bad) { *first_bad = Indices::kNone; }

// A grid of one block clears the verdict itself.
template <class Given, class Wrapped>
__global__ void __launch_bounds__(kMaxThreads)
    CheckAndWrap(const Given* given, int64_t count, int64_t axis_size, Wrapped* wrapped,
                 Position* first_bad) {
  if (gridDim.x == 1) {
    if (threadIdx.x == 0) *first_bad = Indices::kNone;
    __syncthreads();
  }
  const int64_t threads = int64_t{gridDim.x} * blockDim.x;
  Position mine = Indices::kNone;
  for (const int64_t first : Steps(*ThreadRange(count), count, kLoads * threads)) {
    Given values[kLoads];
    for (int k = 0; k < kLoads; ++k) values[k] = given[std::min(first + k * threads, count - 1)];
    for (int k = 0; k < kLoads; ++k) {
      const int64_t position = first + k * threads;
      if (position >= count) break;
      wrapped[position] = static_cast<Wrapped>(funcs::WrapIndex(values[k], axis_size));
      if (funcs::IndexSlack(values[k], axis_size) < 0 && mine == Indices::kNone) mine = position;
    }
  }
  if (mine != Indices::kNone) atomicMin(first_bad, mine);
}

template <class Given, class Wrapped>
struct IndexCheck {
  void OnHost(FunctionRef<void(const Indices&)> queue) const {
    std::vector<Wrapped> values(wrapped.size());
    for (int64_t i = 0; i < count; ++i) {
      if (funcs::IndexSlack(given[i], axis_size) < 0) ThrowBadIndex(given[i], i, axis, axis_size);
      values[i] = static_cast<Wrapped>(funcs::WrapIndex(given[i], axis_size));
    }
    ctx.Upload(wrapped.data(), values.data(), wrapped.size_bytes());
    queue(IndicesWith(nullptr));
  }

  void OnDevice(FunctionRef<void(const Indices&)> queue) const {
    const Scratch<Position> verdict(ctx, 1);
    const int64_t threads = CeilDiv(count, kLoads);
    const Grid grid = count <= kMaxForOneBlock
                          ? Grid{1, static_cast<unsigned>(std::min<int64_t>(threads, kMaxThreads))}
                          : GridFor(ctx, threads);
    if (grid.blocks.x > 1) Launch(ctx, ClearVerdict, {1, 1}, verdict.data());
    Launch(ctx, CheckAndWrap<Given, Wrapped>, grid, given, count, axis_size, wrapped.data(),
           verdict.data());
    Position first_bad = 0;
    ctx.Download(&first_bad, verdict.data(), sizeof(first_bad),
                 [&] { queue(IndicesWith(verdict.data())); });
    if (first_bad == Indices::kNone) return;
    Given bad = 0;
    ctx.Download(&bad, given + first_bad, sizeof(bad));
    ThrowBadIndex(bad, static_cast<int64_t>(first_bad), axis, axis_size);
  }

  Indices IndicesWith(const Position* first_bad) const {
    return {wrapped.data(), sizeof(Wrapped) > sizeof(int32_t), count, first_bad};
  }

  const GPUContext& ctx;
  const Given* given;
  int64_t count;
  int axis;
  int64_t axis_size;
  std::span<Wrapped> wrapped;
};

template <class Visitor>
void VisitWidth(bool is_wide, const Visitor& visitor) {
  is_wide ? visitor(TypeTag<int64_t>()) : visitor(TypeTag<int32_t>());
}

DenseTensor CheckAndQueue(const GPUContext& ctx, const DenseTensor& index, const DDim& shape,
                          int axis, FunctionRef<void(const Indices&)> queue) {
  DenseTensor copy(ctx.allocator(), {IndexTypeFor(ctx, shape[axis]), index.dims()});
  const int64_t count = index.numel();
  if (count == 0) {
    queue({});
    return copy;
  }
  VisitWidth(index.dtype() == DataType::INT64, [&]<class Given>(TypeTag<Given>) {
    VisitWidth(copy.dtype() == DataType::INT64, [&]<class Wrapped>(TypeTag<Wrapped>) {
      const std::span wrapped(copy.data<Wrapped>(), static_cast<size_t>(count));
      const IndexCheck<Given, Wrapped> check = {ctx,  index.data<Given>(), count,
                                                axis, shape[axis],         wrapped};
      index.place().is_host() ? check.OnHost(queue) : check.OnDevice(queue);
    });
  });
  return copy;
}

}  // namespace

DataType IndexTypeFor(const GPUContext& ctx, int64_t axis_size) {
  return FitsNarrowIndex(ctx, axis_size) ? DataType::INT32 : DataType::INT64;
}

void WithCheckedIndices(const GPUContext& ctx, const DenseTensor& index, const DDim& shape,
                        int axis, FunctionRef<void(const Indices&)> queue) {
  CheckAndQueue(ctx, index, shape, axis, queue);
}

DenseTensor CheckedIndices(const GPUContext& ctx, const DenseTensor& index, const DDim& shape,
                           int axis) {
  return CheckAndQueue(ctx, index, shape, axis, [](const Indices& /*indices*/) {});
}

}  // namespace pten::gpu
