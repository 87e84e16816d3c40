#include "pten/kernels/cpu/engine/gather_plan.h"

#include <bit>
#include <cstring>
#include <utility>

#include "pten/core/ceil_div.h"

namespace pten::cpu {
namespace {

constexpr int64_t kWordBytes = 4;
constexpr int64_t kBlockBytes = 16;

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

// Whether each `units` offsets are those before them, moved by the same distance.
bool Repeats(Offsets offsets, int64_t units) {
  const auto period = static_cast<size_t>(units);
  int64_t differences = 0;
  for (size_t j = period + 1; j < offsets.size(); ++j) {
    differences |= (offsets[j] - offsets[j - period]) ^ (offsets[period] - offsets[0]);
  }
  return differences == 0;
}

// The index of each lane of each unit, in the window that begins at `window`. Returns their end.
template <class Index>
uint8_t* WriteIndices(Offsets offsets, int64_t window, int64_t unit, uint8_t* indices) {
  constexpr auto kLaneBytes = static_cast<int64_t>(sizeof(Index));
  const int64_t lanes = unit / kLaneBytes;
  for (int64_t lane = 0; lane < lanes; ++lane) {
    uint8_t* to = indices + lane * kLaneBytes;
    for (const int64_t offset : offsets) {
      const auto index = static_cast<Index>((offset - window) / kLaneBytes + lane);
      std::memcpy(to, &index, sizeof(index));
      to += unit;
    }
  }
  return indices + std::ssize(offsets) * unit;
}

// Makes the indices of `bytes` count from the four words that their block takes, and lists those
// after them. Returns false if a block needs more.
bool SplitIntoBlocks(uint8_t* bytes, int64_t vector_bytes) {
  for (int64_t block = 0; block < vector_bytes; block += kBlockBytes) {
    uint8_t* indices = bytes + block;
    auto first = static_cast<uint8_t>(vector_bytes - kBlockBytes);
    for (int64_t i = 0; i < kBlockBytes; ++i) first = std::min(first, indices[i]);
    const uint32_t word = first / uint32_t{kWordBytes};
    uint8_t any_bits = 0;
    for (int64_t i = 0; i < kBlockBytes; ++i) {
      any_bits |= indices[i] = static_cast<uint8_t>(indices[i] - word * kWordBytes);
    }
    if (any_bits >= kBlockBytes) return false;
    const uint32_t words[] = {word, word + 1, word + 2, word + 3};
    std::memcpy(indices + vector_bytes, words, sizeof(words));
  }
  return true;
}

// Tries to cover a row with one kind of shuffle.
class Planner {
 public:
  Planner(const DeviceContext& ctx, Shuffle shuffle, int64_t vector_bytes)
      : ctx_(ctx), shuffle_(shuffle), sizes_(SizesOf(shuffle, vector_bytes)) {}

  // Replaces the steps of `plan` with the widest that fit, if they have at least `fewest` units.
  void Improve(int64_t fewest, GatherPlan* plan) const {
    const int64_t most = std::min(sizes_.store / plan->unit, std::ssize(plan->offsets));
    // Partial vectors would not repay two shuffles.
    if (shuffle_ == Shuffle::kWordsThenBytes) fewest = std::max(fewest, most);
    for (int64_t units = most; units >= fewest; --units) {
      if (!Fits(plan->offsets.first(static_cast<size_t>(units)), plan->unit)) continue;
      GatherPlan trial = {
          .offsets = plan->offsets, .unit = plan->unit, .shuffle = shuffle_, .step_units = units};
      if (!ListSteps(&trial)) continue;
      *plan = std::move(trial);
      return;
    }
  }

 private:
  bool Fits(Offsets offsets, int64_t unit) const {
    const auto [lowest, highest] = BoundsOf(offsets);
    return highest + unit - lowest <= sizes_.window;
  }

  // Returns false if one step cannot gather `offsets`.
  bool ListStep(Offsets offsets, int64_t unit, int64_t* window, uint8_t* pattern) const {
    const auto [lowest, highest] = BoundsOf(offsets);
    if (highest + unit - lowest > sizes_.window) return false;
    *window = lowest;
    if (shuffle_ == Shuffle::kWords) {
      std::fill(WriteIndices<uint32_t>(offsets, lowest, unit, pattern), pattern + sizes_.store, 0);
      int64_t any_bits = 0;
      for (const int64_t offset : offsets) any_bits |= offset - lowest;
      return any_bits % kWordBytes == 0;
    }
    uint8_t* end = WriteIndices<uint8_t>(offsets, lowest, unit, pattern);
    std::fill(end, pattern + sizes_.store, end[-1]);
    return shuffle_ == Shuffle::kBytes || SplitIntoBlocks(pattern, sizes_.store);
  }

  bool ListSteps(GatherPlan* plan) const {
    const Offsets offsets = plan->offsets;
    const int64_t units = plan->step_units;
    plan->step_count = CeilDiv(std::ssize(offsets), units);
    plan->repeats = plan->step_count > kShortRowSteps && Repeats(offsets, units);
    if (plan->repeats) plan->window_stride = offsets[static_cast<size_t>(units)] - offsets[0];

    const int64_t last = plan->repeats ? 1 : plan->step_count - 1;
    plan->windows = Scratch<int64_t>(ctx_, last + 1);
    plan->patterns = Scratch<uint8_t>(ctx_, (last + 1) * sizes_.pattern);
    const auto list = [&](int64_t step, int64_t first) {
      const int64_t count = std::min(units, std::ssize(offsets) - first);
      return ListStep({offsets.data() + first, static_cast<size_t>(count)}, plan->unit,
                      plan->windows.data() + step, plan->patterns.data() + step * sizes_.pattern);
    };
    for (int64_t step = 0; step < last; ++step) {
      if (!list(step, step * units)) return false;
    }
    plan->last_step_unit = std::ssize(offsets) - units;
    while (!list(last, plan->last_step_unit)) {
      if (++plan->last_step_unit > (plan->step_count - 1) * units) return false;
    }
    return true;
  }

  const DeviceContext& ctx_;
  Shuffle shuffle_;
  ShuffleSizes sizes_;
};

void MeasureReach(ShuffleSizes sizes, GatherPlan* plan) {
  const auto window = [&](int64_t step) {
    return plan->repeats ? plan->windows[0] + step * plan->window_stride
                         : plan->windows[static_cast<size_t>(step)];
  };
  const int64_t last = plan->step_count - 1;
  int64_t highest = plan->read_begin = plan->windows.back();
  for (int64_t step = 0; step < last; ++step) {
    plan->read_begin = std::min(plan->read_begin, window(step));
    highest = std::max(highest, window(step));
  }
  plan->read_end = highest + sizes.window;
  plan->overhang = plan->last_step_unit * plan->unit + sizes.store - plan->row_bytes();

  // A window begins with a unit that the row needs.
  const auto stays_inside = [&](int64_t step) {
    return window(step) + sizes.window <= highest + plan->unit &&
           step * plan->step_units * plan->unit + sizes.store <= plan->row_bytes();
  };
  while (plan->inner_steps < last && stays_inside(plan->inner_steps)) ++plan->inner_steps;
}

}  // namespace

GatherPlan PlanGather(const DeviceContext& ctx, Offsets offsets, int64_t unit,
                      int64_t vector_bytes) {
  GatherPlan plan = {.offsets = offsets, .unit = unit};
  if (unit >= vector_bytes) return plan;
  // A step costs about as much as two plain moves, where a unit is one.
  const int64_t fewest = std::has_single_bit(static_cast<uint64_t>(unit)) ? 2 : 1;
  // The widest go first, as they spare the others a try. The cheaper wins a tie.
  if (unit % kWordBytes == 0) {
    Planner(ctx, Shuffle::kWords, vector_bytes).Improve(fewest, &plan);
  } else if (vector_bytes > kBlockBytes) {
    Planner(ctx, Shuffle::kWordsThenBytes, vector_bytes).Improve(fewest, &plan);
  }
  Planner(ctx, Shuffle::kBytes, vector_bytes).Improve(std::max(fewest, plan.step_units), &plan);
  if (plan.step_count > 0) MeasureReach(SizesOf(plan.shuffle, vector_bytes), &plan);
  return plan;
}

}  // namespace pten::cpu
