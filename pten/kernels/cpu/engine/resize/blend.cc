#include "pten/kernels/cpu/engine/resize/blend.h"

#include <absl/container/inlined_vector.h>

#include <algorithm>

#define HWY_TARGET_INCLUDE "pten/kernels/cpu/engine/resize/blend-inl.h"
#include "pten/backends/cpu/simd.h"
#include HWY_TARGET_INCLUDE

namespace pten::cpu {
namespace {

template <class T>
void ListRuns(const CPUContext& ctx, std::span<const Tap> taps, BlendTable* table) {
  table->steps = std::ssize(taps) / table->taps;
  table->sources = {ctx, std::ssize(taps)};
  table->operands = {ctx, std::ssize(taps) * int64_t{sizeof(T)}};
  int64_t* sources = table->sources.data();
  auto* weights = reinterpret_cast<T*>(table->operands.data());
  for (const Tap& tap : taps) *sources++ = tap.source, *weights++ = static_cast<T>(tap.weight);
}

// Walks over the elements of a row of output, which are the channels of each pixel in turn.
struct Element {
  const Tap* taps;
  int64_t taps_each;
  int64_t channels;
  int64_t channel = 0;

  int64_t source(int64_t k) const { return taps[k].source * channels + channel; }
  void Advance() {
    if (++channel == channels) channel = 0, taps += taps_each;
  }
};

// Each step takes as many elements as have each of their taps within one vector of the input.
void ListTargets(const CPUContext& ctx, Element first, int64_t length, int64_t lanes,
                 BlendTable* table) {
  table->targets = {ctx, length + 1};
  int64_t* targets = table->targets.data();
  for (int64_t target = 0; target < length;) {
    int64_t count = std::min(lanes, length - target);
    for (int64_t k = 0; k < first.taps_each; ++k) {
      Element element = first;
      int64_t low = first.source(k);
      int64_t high = low;
      for (int64_t lane = 1; lane < count; ++lane) {
        element.Advance();
        low = std::min(low, element.source(k));
        high = std::max(high, element.source(k));
        if (high - low >= lanes) count = lane;
      }
    }
    targets[table->steps++] = target;
    for (target += count; count > 0; --count) first.Advance();
  }
  targets[table->steps] = length;
}

template <class T, class Index = hwy::MakeSigned<T>>
void ListLanes(const CPUContext& ctx, Element first, int64_t lanes, int64_t readable,
               BlendTable* table) {
  table->sources = {ctx, table->steps * table->taps};
  table->operands = {ctx, table->steps * table->taps * 2 * lanes * int64_t{sizeof(T)}};
  std::ranges::fill(table->operands, std::byte{0});
  int64_t* sources = table->sources.data();
  auto* weights = reinterpret_cast<T*>(table->operands.data()) + lanes;
  for (size_t step = 0; step < static_cast<size_t>(table->steps); ++step) {
    const int64_t count = table->targets[step + 1] - table->targets[step];
    Element element = first;
    for (int64_t k = 0; k < first.taps_each; ++k, weights += 2 * lanes) {
      int64_t window = readable - lanes;
      element = first;
      for (int64_t lane = 0; lane < count; ++lane, element.Advance()) {
        window = std::min(window, element.source(k));
      }
      *sources++ = window;
      auto* pattern = reinterpret_cast<Index*>(weights - lanes);
      element = first;
      for (int64_t lane = 0; lane < count; ++lane, element.Advance()) {
        pattern[lane] = static_cast<Index>(element.source(k) - window);
        weights[lane] = static_cast<T>(element.taps[k].weight);
      }
    }
    first = element;
  }
}

void SplitOffTail(int64_t length, int64_t lanes, BlendTable* table) {
  const auto targets = table->targets.first(static_cast<size_t>(table->steps));
  const auto tail = std::ranges::upper_bound(targets, length - lanes);
  if (tail == targets.end()) return;
  table->tail_step = tail - targets.begin();
  table->tail_begin = *tail;
  table->tail_length = length - *tail;
  for (int64_t& target : std::span(tail, targets.end())) target -= table->tail_begin;
}

}  // namespace

int64_t Blend::LanesOf(SimdTarget target, DataType dtype) {
  return dtype == DataType::FLOAT32 ? PT_FOR_TARGET(target, FloatLanes)()
                                    : PT_FOR_TARGET(target, DoubleLanes)();
}

Blend Blend::OfRuns(const CPUContext& ctx, DataType dtype, std::span<const Tap> taps,
                    int64_t taps_each, bool may_stream) {
  Blend blend;
  blend.table_.taps = taps_each;
  blend.table_.may_stream = may_stream;
  VisitDataType(dtype, [&]<class Out>(TypeTag<Out>) {
    if constexpr (IsFloating(DataTypeOf<Out>())) {
      ListRuns<ComputeType<Out>>(ctx, taps, &blend.table_);
      blend.loop_ = PT_FOR_TARGET(ctx.simd_target(), BlendRuns<Out>);
    }
  });
  return blend;
}

Blend Blend::OfLanes(const CPUContext& ctx, DataType dtype, std::span<const Tap> taps,
                     int64_t taps_each, int64_t channels, Room room) {
  const int64_t lanes = LanesOf(ctx.simd_target(), dtype);
  const int64_t length = std::ssize(taps) / taps_each * channels;
  const Element first = {taps.data(), taps_each, channels};
  Blend blend;
  BlendTable& table = blend.table_;
  table.taps = taps_each;
  ListTargets(ctx, first, length, lanes, &table);
  if (dtype == DataType::FLOAT32) {
    ListLanes<float>(ctx, first, lanes, room.readable, &table);
    blend.loop_ = PT_FOR_TARGET(ctx.simd_target(), LaneLoopFor<float>)(taps_each);
  } else {
    ListLanes<double>(ctx, first, lanes, room.readable, &table);
    blend.loop_ = PT_FOR_TARGET(ctx.simd_target(), LaneLoopFor<double>)(taps_each);
  }
  blend.written_ = table.targets.data()[table.steps - 1] + lanes;
  table.tail_step = table.steps;
  if (!room.is_padded) SplitOffTail(length, lanes, &table);
  return blend;
}

// Axes merge where the strides allow, so that small planes share a call of the loop.
void Blend::Apply(int axis, const DenseTensor& from, const DenseTensor& to) const {
  const DDim& dims = to.dims();
  int64_t run = 1;
  int last = dims.size() - 1;
  for (; last > axis; run *= dims[last--]) {
    if (dims[last] > 1 && (from.strides()[last] != run || to.strides()[last] != run)) break;
  }

  struct Walk {
    int64_t count, from_stride, to_stride;
  };
  const auto walk_along = [&](int i) {
    const auto stride_of = [i](const DenseTensor& tensor) {
      return tensor.dims()[i] > 1 ? tensor.strides()[i] * ElementSize(tensor.dtype()) : 0;
    };
    return Walk{dims[i], stride_of(from), stride_of(to)};
  };
  absl::InlinedVector<Walk, kMaxRank> walks = {{1, 0, 0}};  // Innermost first.
  int64_t count = 1;
  for (int i = last; i >= 0; --i) {
    if (i == axis || dims[i] == 1) continue;
    const Walk walk = walk_along(i);
    Walk& inner = walks.back();
    count *= walk.count;
    if (inner.count == 1) {
      inner = walk;
    } else if (walk.from_stride == inner.count * inner.from_stride &&
               walk.to_stride == inner.count * inner.to_stride) {
      inner.count *= walk.count;
    } else {
      walks.push_back(walk);
    }
  }

  const Walk rows = walks[0];
  const Walk columns = walk_along(axis);
  for (int64_t call = 0; call < count / rows.count; ++call) {
    Patch source = {from.unchecked_data(), rows.from_stride, columns.from_stride};
    Patch target = {to.unchecked_data(), rows.to_stride, columns.to_stride};
    for (int64_t rest = call; const Walk& walk : std::span(walks).subspan(1)) {
      source.data += rest % walk.count * walk.from_stride;
      target.data += rest % walk.count * walk.to_stride;
      rest /= walk.count;
    }
    loop_(table_, source, target, rows.count, run);
  }
}

}  // namespace pten::cpu
