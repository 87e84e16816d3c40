#include "pten/kernels/cpu/engine/row_gather.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "pten/core/ceil_div.h"

#define HWY_TARGET_INCLUDE "pten/kernels/cpu/engine/row_gather-inl.h"
#include "pten/backends/cpu/simd.h"
#include HWY_TARGET_INCLUDE

#include <hwy/cache_control.h>

namespace pten::cpu {
namespace {

using Offsets = std::span<const int64_t>;

struct Bounds {
  int64_t lowest;
  int64_t highest;
};

Bounds BoundsOf(Offsets offsets) {
  Bounds bounds = {offsets[0], offsets[0]};
  for (const int64_t offset : offsets) {
    bounds = {std::min(bounds.lowest, offset), std::max(bounds.highest, offset)};
  }
  return bounds;
}

// The offsets of one step, if each has `units` of them.
Offsets StepOf(Offsets offsets, int64_t units, int64_t step) {
  const Offsets rest = offsets.subspan(static_cast<size_t>(step * units));
  return rest.first(std::min(rest.size(), static_cast<size_t>(units)));
}

// Whether each step is the one before it, moved by the same distance.
bool Repeats(Offsets offsets, int64_t units) {
  const auto period = static_cast<size_t>(units);
  for (size_t j = period + 1; j < offsets.size(); ++j) {
    if (offsets[j] - offsets[j - period] != offsets[period] - offsets[0]) return false;
  }
  return true;
}

struct Stepping {
  Shuffle shuffle;
  int64_t units = 0;
  bool repeats = false;
};

// The most units for which every step fits in one window. Only more than `to_beat` is of interest.
Stepping WidestSteps(Offsets offsets, int64_t unit, Shuffle shuffle, int64_t to_beat) {
  const int64_t most = std::min(shuffle.vector_bytes / unit, std::ssize(offsets));
  for (int64_t units = most; units > to_beat; --units) {
    const auto fits = [&](int64_t step) {
      const auto [lowest, highest] = BoundsOf(StepOf(offsets, units, step));
      return highest + unit - lowest <= shuffle.window_bytes;
    };
    if (!fits(0)) continue;
    if (Repeats(offsets, units)) return {shuffle, units, true};
    int64_t step = 1;
    while (step * units < std::ssize(offsets) && fits(step)) ++step;
    if (step * units >= std::ssize(offsets)) return {shuffle, units, false};
  }
  return {};
}

// Bytes move only within 16, but at half the cost of words, which move anywhere in a vector.
Stepping BestSteps(SimdTarget target, Offsets offsets, int64_t unit) {
  // A step costs about as much as two plain moves, where a unit is one.
  const int64_t too_few = std::has_single_bit(static_cast<uint64_t>(unit)) ? 1 : 0;
  const Stepping bytes = WidestSteps(offsets, unit, PT_FOR_TARGET(target, ShuffleOf<1>)(), too_few);
  const Stepping words = WidestSteps(offsets, unit, PT_FOR_TARGET(target, ShuffleOf<4>)(),
                                     unit % 4 == 0 ? std::max(bytes.units, too_few) : INT64_MAX);
  const auto is_word = [](int64_t offset) { return offset % 4 == 0; };
  return words.units > 0 && std::all_of(offsets.begin(), offsets.end(), is_word) ? words : bytes;
}

// Writes, for each lane of each unit, its index in the window that begins at `window`.
template <class Index>
void WritePattern(Offsets offsets, int64_t window, int64_t unit, uint8_t* pattern) {
  constexpr int64_t kLaneBytes = sizeof(Index);
  for (const int64_t offset : offsets) {
    for (int64_t byte = 0; byte < unit; byte += kLaneBytes, pattern += kLaneBytes) {
      const auto index = static_cast<Index>((offset - window + byte) / kLaneBytes);
      std::memcpy(pattern, &index, sizeof(index));
    }
  }
}

void ListSteps(bool repeats, GatherPlan* plan) {
  const Offsets offsets = plan->offsets;
  const int64_t listed = repeats ? 1 : plan->step_count;
  const int64_t vector_bytes = plan->shuffle.vector_bytes;
  const auto write = plan->shuffle.lane_bytes == 1 ? WritePattern<uint8_t> : WritePattern<uint32_t>;
  plan->windows.reserve(static_cast<size_t>(listed));
  plan->patterns.resize(static_cast<size_t>(listed * vector_bytes));
  for (int64_t step = 0; step < listed; ++step) {
    const Offsets mine = StepOf(offsets, plan->step_units, step);
    plan->windows.push_back(static_cast<int32_t>(BoundsOf(mine).lowest));
    write(mine, plan->windows.back(), plan->unit, plan->patterns.data() + step * vector_bytes);
  }
  if (repeats && plan->step_count > 1) {
    plan->window_stride = offsets[static_cast<size_t>(plan->step_units)] - offsets[0];
  }
}

void MeasureReach(Bounds needed, GatherPlan* plan) {
  plan->read_begin = needed.lowest;
  for (int64_t step = 0; step < plan->step_count; ++step) {
    const int64_t begin = plan->windows.size() == 1 ? plan->windows[0] + step * plan->window_stride
                                                    : plan->windows[static_cast<size_t>(step)];
    const int64_t end = begin + plan->shuffle.window_bytes;
    plan->read_begin = std::min(plan->read_begin, begin);
    plan->read_end = std::max(plan->read_end, end);
    plan->write_end = step * plan->step_units * plan->unit + plan->shuffle.vector_bytes;
    if (plan->inner_steps == step && begin >= needed.lowest && end <= needed.highest + plan->unit &&
        plan->write_end <= plan->row_bytes()) {
      ++plan->inner_steps;
    }
  }
}

void PlanSteps(SimdTarget target, GatherPlan* plan) {
  const Stepping stepping = BestSteps(target, plan->offsets, plan->unit);
  const Bounds needed = BoundsOf(plan->offsets);
  if (stepping.units == 0 || needed.lowest < INT32_MIN || needed.highest > INT32_MAX) return;
  plan->shuffle = stepping.shuffle;
  plan->step_units = stepping.units;
  plan->step_count = CeilDiv(std::ssize(plan->offsets), stepping.units);
  ListSteps(stepping.repeats, plan);
  MeasureReach(needed, plan);
}

// Streaming stores must be aligned, and pay only when they fill whole lines.
bool StoresWholeLines(const GatherPlan& plan) {
  if (plan.step_units == 0) return plan.unit % kCacheLine == 0;
  return plan.step_units * plan.unit == plan.shuffle.vector_bytes &&
         plan.row_bytes() % kCacheLine == 0;
}

}  // namespace

RowGather::RowGather(SimdTarget target, std::vector<int64_t> offsets, int64_t unit,
                     bool may_stream) {
  plan_.offsets = std::move(offsets);
  plan_.unit = unit;
  PlanSteps(target, &plan_);
  streams_ = may_stream && StoresWholeLines(plan_);
  loop_ = streams_ ? PT_FOR_TARGET(target, LoopFor<true>)(plan_)
                   : PT_FOR_TARGET(target, LoopFor<false>)(plan_);
}

void RowGather::Finish() const {
  if (streams_) hwy::FlushStream();
}

}  // namespace pten::cpu
