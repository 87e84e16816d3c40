#include "pten/kernels/cpu/engine/blend.h"

#include <algorithm>
#include <array>
#include <cstring>

#define HWY_TARGET_INCLUDE "pten/kernels/cpu/engine/blend-inl.h"
#include "pten/backends/cpu/simd.h"
#include HWY_TARGET_INCLUDE

namespace pten::cpu {
namespace {

constexpr size_t kMaxLanes = 16;

template <class T>
void ListRuns(std::span<const Tap> taps, BlendTable* table) {
  table->steps = std::ssize(taps) / table->taps;
  table->sources.resize(taps.size());
  table->operands.resize(taps.size() * sizeof(T));
  auto* weights = reinterpret_cast<T*>(table->operands.data());
  for (size_t i = 0; i < taps.size(); ++i) {
    table->sources[i] = taps[i].source;
    weights[i] = static_cast<T>(taps[i].weight);
  }
}

// Each step takes as many elements of the output as have each tap within one vector of the input.
template <class T>
void ListLanes(std::span<const Tap> taps, int64_t channels, int64_t lanes, int64_t readable,
               BlendTable* table) {
  using Index = hwy::MakeSigned<T>;
  const int64_t taps_each = table->taps;
  const size_t vector_bytes = static_cast<size_t>(lanes) * sizeof(T);
  const size_t full_steps =
      taps.size() * static_cast<size_t>(channels) / static_cast<size_t>(lanes);
  table->operands.reserve(2 * vector_bytes * (full_steps + static_cast<size_t>(taps_each)));

  struct Element {
    const Tap* taps;
    int64_t channel;
  };
  std::array<Element, kMaxLanes + 1> elements = {{{taps.data(), 0}}};
  const auto source = [&](size_t lane, int64_t k) {
    return elements[lane].taps[k].source * channels + elements[lane].channel;
  };
  const Tap* const end = taps.data() + taps.size();
  for (int64_t target = 0; elements[0].taps != end; ++table->steps) {
    size_t count = 0;
    for (; count < static_cast<size_t>(lanes) && elements[count].taps != end; ++count) {
      const auto [own, channel] = elements[count];
      elements[count + 1] =
          channel + 1 < channels ? Element{own, channel + 1} : Element{own + taps_each, 0};
    }
    for (int64_t k = 0; k < taps_each; ++k) {
      int64_t low = source(0, k);
      int64_t high = low;
      for (size_t lane = 1; lane < count; ++lane) {
        low = std::min(low, source(lane, k));
        high = std::max(high, source(lane, k));
        if (high - low >= lanes) count = lane;
      }
    }

    const size_t used = table->operands.size();
    table->operands.resize(used + 2 * vector_bytes * static_cast<size_t>(taps_each));
    std::byte* operands = table->operands.data() + used;
    for (int64_t k = 0; k < taps_each; ++k, operands += 2 * vector_bytes) {
      int64_t window = readable - lanes;
      for (size_t lane = 0; lane < count; ++lane) window = std::min(window, source(lane, k));
      table->sources.push_back(window);
      for (size_t lane = 0; lane < count; ++lane) {
        reinterpret_cast<Index*>(operands)[lane] = static_cast<Index>(source(lane, k) - window);
        reinterpret_cast<T*>(operands + vector_bytes)[lane] =
            static_cast<T>(elements[lane].taps[k].weight);
      }
    }
    table->targets.push_back(target);
    target += static_cast<int64_t>(count);
    elements[0] = elements[count];
  }
}

void SplitOffTail(int64_t row_length, int64_t lanes, BlendTable* table) {
  const auto tail = std::ranges::upper_bound(table->targets, row_length - lanes);
  if (tail == table->targets.end()) return;
  table->tail_step = tail - table->targets.begin();
  table->tail_begin = *tail;
  table->tail_length = row_length - *tail;
  for (int64_t& target : std::span(tail, table->targets.end())) target -= table->tail_begin;
}

}  // namespace

int64_t Blend::LanesOf(SimdTarget target, DataType dtype) {
  return dtype == DataType::FLOAT32 ? PT_FOR_TARGET(target, FloatLanes)()
                                    : PT_FOR_TARGET(target, DoubleLanes)();
}

Blend Blend::OfRuns(SimdTarget target, DataType dtype, std::span<const Tap> taps,
                    int64_t taps_each) {
  Blend blend;
  blend.table_.taps = taps_each;
  VisitDataType(dtype, [&]<class Out>(TypeTag<Out>) {
    if constexpr (IsFloating(DataTypeOf<Out>())) {
      ListRuns<ComputeType<Out>>(taps, &blend.table_);
      blend.loop_ = PT_FOR_TARGET(target, BlendRuns<Out>);
    }
  });
  return blend;
}

Blend Blend::OfLanes(SimdTarget target, DataType dtype, std::span<const Tap> taps,
                     int64_t taps_each, int64_t channels, Room room) {
  const int64_t lanes = LanesOf(target, dtype);
  Blend blend;
  blend.table_.taps = taps_each;
  if (dtype == DataType::FLOAT32) {
    ListLanes<float>(taps, channels, lanes, room.readable, &blend.table_);
    blend.loop_ = PT_FOR_TARGET(target, LaneLoopFor<float>)(taps_each);
  } else {
    ListLanes<double>(taps, channels, lanes, room.readable, &blend.table_);
    blend.loop_ = PT_FOR_TARGET(target, LaneLoopFor<double>)(taps_each);
  }
  blend.written_ = blend.table_.targets.back() + lanes;
  blend.table_.tail_step = blend.table_.steps;
  if (!room.is_padded) SplitOffTail(std::ssize(taps) / taps_each * channels, lanes, &blend.table_);
  return blend;
}

}  // namespace pten::cpu
