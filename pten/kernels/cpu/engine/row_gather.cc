#include "pten/kernels/cpu/engine/row_gather.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#define HWY_TARGET_INCLUDE "pten/kernels/cpu/engine/row_gather-inl.h"
#include "pten/backends/cpu/simd.h"
#include HWY_TARGET_INCLUDE

#include <hwy/cache_control.h>

namespace pten::cpu {
namespace {

// Writes, for each lane of each unit, its index in the window that starts at `from`.
template <class Index>
void WritePattern(std::span<const int64_t> offsets, int64_t from, int64_t unit, uint8_t* pattern) {
  constexpr int64_t kLaneBytes = sizeof(Index);
  for (const int64_t offset : offsets) {
    for (int64_t byte = 0; byte < unit; byte += kLaneBytes, pattern += kLaneBytes) {
      const auto index = static_cast<Index>((offset - from + byte) / kLaneBytes);
      std::memcpy(pattern, &index, sizeof(index));
    }
  }
}

}  // namespace

RowGather::RowGather(SimdTarget target, std::vector<int64_t> offsets, int64_t unit) {
  plan_.offsets = std::move(offsets);
  plan_.unit = unit;
  int64_t all_bits = unit;
  for (const int64_t offset : plan_.offsets) all_bits |= offset;
  plan_.shuffle = PT_FOR_TARGET(target, ShuffleFor)(all_bits % 4 == 0);
  if (unit <= plan_.shuffle.window_bytes) PlanShuffles();

  run_ = plan_.steps.empty()             ? PT_FOR_TARGET(target, GatherRows<0>)
         : plan_.shuffle.lane_bytes == 1 ? PT_FOR_TARGET(target, GatherRows<1>)
                                         : PT_FOR_TARGET(target, GatherRows<4>);
}

// Greedy: a step takes units for as long as they fit in one window and one vector.
void RowGather::PlanShuffles() {
  const std::span<const int64_t> offsets = plan_.offsets;
  const int64_t unit = plan_.unit;
  const auto [lane_bytes, window_bytes, vector_bytes] = plan_.shuffle;
  const auto [lowest, highest] = std::minmax_element(offsets.begin(), offsets.end());
  if (*lowest < INT32_MIN || *highest > INT32_MAX) return;

  const auto most_units = static_cast<size_t>(vector_bytes / unit);
  std::vector<size_t> ends;
  for (size_t first = 0, end = 0; first < offsets.size(); first = end) {
    int64_t low = offsets[first];
    int64_t high = low;
    for (end = first + 1; end < std::min(offsets.size(), first + most_units); ++end) {
      if (std::max(high, offsets[end]) - std::min(low, offsets[end]) > window_bytes - unit) break;
      low = std::min(low, offsets[end]);
      high = std::max(high, offsets[end]);
    }
    const int64_t to = static_cast<int64_t>(first) * unit;
    plan_.read_end = std::max(plan_.read_end, low + window_bytes);
    plan_.write_end = to + vector_bytes;
    if (plan_.inner_units == first && low + window_bytes <= *highest + unit &&
        plan_.write_end <= row_bytes()) {
      ++plan_.inner_steps;
      plan_.inner_units = end;
    }
    plan_.steps.push_back({static_cast<int32_t>(low), static_cast<int32_t>(to)});
    ends.push_back(end);
  }

  // A step costs about as much as two plain moves, where a unit is one.
  if (std::has_single_bit(static_cast<uint64_t>(unit)) && 2 * ends.size() > offsets.size()) {
    plan_.steps.clear();
    return;
  }
  plan_.patterns.resize(ends.size() * static_cast<size_t>(vector_bytes));
  const auto write = lane_bytes == 1 ? WritePattern<uint8_t> : WritePattern<uint32_t>;
  for (size_t i = 0, first = 0; i < ends.size(); first = ends[i++]) {
    write(offsets.subspan(first, ends[i] - first), plan_.steps[i].from, unit,
          &plan_.patterns[i * static_cast<size_t>(vector_bytes)]);
  }
}

void StreamBytes(SimdTarget target, const std::byte* from, std::byte* to, int64_t bytes) {
  PT_FOR_TARGET(target, StreamBytes)(from, to, bytes);
}

void FinishStreaming() { hwy::FlushStream(); }

}  // namespace pten::cpu
