#include "pten/kernels/cpu/engine/resize_bytes/filter.h"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <utility>

#include "pten/core/ceil_div.h"

#define HWY_TARGET_INCLUDE "pten/kernels/cpu/engine/resize_bytes/filter-inl.h"
#include "pten/backends/cpu/simd.h"
#include HWY_TARGET_INCLUDE

namespace pten::cpu {
namespace {

using Kind = FilterPlan::Kind;
using Loads = FilterPlan::Loads;

Kind KindOf(const funcs::ByteResize& resize, const ByteTapTable& table) {
  if (resize.arithmetic == funcs::ByteArithmetic::kOpenCVArea) return Kind::kFloats;
  if (table.has_wide_weights()) return Kind::kWidePairs;
  return table.taps() <= 2 && !table.has_negative_weights() ? Kind::kOnePair : Kind::kPairs;
}

Loads LoadsOf(const FilterPlan& plan, const RowStrip& strip, double ratio) {
  const int64_t stride = std::abs(strip.pixel_stride);
  if (plan.kind == Kind::kFloats) return Loads::kEach;
  if (stride > kWindowBytes / 2) return Loads::kSplit;
  if (plan.blocks < kNearBlocks || (strip.channels > 1 && std::abs(strip.channel_stride) > 1)) {
    return Loads::kEach;
  }
  // Outputs that lie further apart leave more slots empty, which it takes several rounds to repay.
  const double bytes_apart =
      ratio * static_cast<double>(stride) / static_cast<double>(strip.channels);
  return bytes_apart <= (plan.rounds > 1 ? 8 : 2) ? Loads::kNear : Loads::kEach;
}

// The bytes from a first tap to the second, if they share a window.
int64_t PartnerOf(const FilterPlan& plan) {
  return plan.kind == Kind::kFloats || plan.is_split() ? 0 : plan.pixel_stride;
}

// Visits the outputs of a strip, with their pixel in `table` and the offset of their first tap.
template <class Visit>
void ForEachOutput(const RowStrip& strip, const ByteTapTable& table, const Visit& visit) {
  const auto [channels, pixel_stride, channel_stride, begin, end] = strip;
  for (int64_t i = 0, pixel = 0, c = begin % channels; i < end - begin; ++i) {
    visit(static_cast<size_t>(i), pixel, table[pixel].first * pixel_stride + c * channel_stride);
    if (++c == channels) c = 0, ++pixel;
  }
}

// By pixel, round and part.
Scratch<WeightPair> WeightsByPixel(const CPUContext& ctx, const FilterPlan& plan,
                                   const ByteTapTable& table) {
  Scratch<WeightPair> weights(ctx, table.size() * plan.rounds * plan.parts());
  const bool is_wide = plan.parts() == 2;
  WeightPair* to = weights.data();
  for (int64_t pixel = 0; pixel < table.size(); ++pixel) {
    const float* from = table.weights(pixel);
    for (int64_t round = 0; round < plan.rounds; ++round) {
      *to++ = plan.kind == Kind::kFloats ? std::bit_cast<WeightPair>(from[round])
                                         : WeightPair::Of(from + 2 * round, is_wide, 0);
      if (is_wide) *to++ = WeightPair::Of(from + 2 * round, true, 1);
    }
  }
  return weights;
}

// What the vectors would compute for one group of one row. It reads no tap whose weight is zero.
void FilterGroup(const FilterPlan& plan, int64_t group, const std::byte* row, std::byte* filtered) {
  const int64_t block = plan.BlockOf(group);
  const int64_t stride = plan.pixel_stride;
  for (int64_t lane = 0; lane < kGroupSlots; ++lane) {
    const int64_t index = plan.shuffles[block * kGroupSlots + lane].first % kWindowBytes;
    int64_t at = plan.windows[block] + (plan.is_split() ? index / 2 : index);
    const auto times_tap = [&](auto weight) {
      using Weight = decltype(weight);
      const int64_t offset = std::exchange(at, at + stride);
      return weight != 0 ? weight * static_cast<Weight>(row[offset]) : 0;
    };
    const WeightPair* weights = &plan.weights[plan.WeightsOf(block) + lane];
    const int64_t slot = group * kGroupSlots + lane;
    if (plan.kind == Kind::kFloats) {
      float sum = 0;
      for (int64_t round = 0; round < plan.rounds; ++round, weights += plan.lanes()) {
        sum += times_tap(std::bit_cast<float>(*weights));
      }
      reinterpret_cast<float*>(filtered)[slot] = sum;
      continue;
    }
    int64_t sum = 0;
    for (int64_t round = 0; round < plan.rounds; ++round, weights += plan.parts() * plan.lanes()) {
      const WeightPair high = plan.parts() == 2 ? weights[plan.lanes()] : WeightPair{};
      sum += times_tap(weights->first + (int64_t{high.first} << funcs::kLowWeightBits));
      sum += times_tap(weights->second + (int64_t{high.second} << funcs::kLowWeightBits));
    }
    reinterpret_cast<int16_t*>(filtered)[slot] = plan.descale(sum);
  }
}

}  // namespace

RowFilter::RowFilter(const CPUContext& ctx, const funcs::ByteResize& resize, const RowStrip& strip,
                     int64_t slot_multiple) {
  const ByteTapTable table(ctx, resize.width, strip.begin / strip.channels,
                           CeilDiv(strip.end, strip.channels));
  plan_.kind = KindOf(resize, table);
  const bool pairs = plan_.kind != Kind::kFloats;
  plan_.descale = resize.filter_descale();
  plan_.blocks = PT_FOR_TARGET(ctx.simd_target(), BlocksInVector)();
  plan_.rounds = CeilDiv(table.taps(), pairs ? 2 : 1);
  plan_.pixel_stride = strip.pixel_stride;
  plan_.loads = LoadsOf(plan_, strip, resize.width.ratio);
  PlanWindows(ctx, table, strip, slot_multiple);
  PlanLanes(ctx, table, strip);
  if (plan_.loads == Loads::kNear) PlanNearLoads(ctx);
  reach_ = ReachOf(0, plan_.steps);
  loop_ = PT_FOR_TARGET(ctx.simd_target(), FilterLoopFor)(plan_);
}

// Gives each output a slot, and each group a window.
void RowFilter::PlanWindows(const CPUContext& ctx, const ByteTapTable& table, const RowStrip& strip,
                            int64_t slot_multiple) {
  const int64_t partner = PartnerOf(plan_);
  const bool is_near = plan_.loads == Loads::kNear;
  const int64_t window_room = plan_.is_split() ? kWindowBytes / 2 : kWindowBytes;
  const int64_t vector_room = is_near ? plan_.vector_bytes() : INT64_MAX;
  const int64_t alignment = is_near ? kLaneBytes : 1;
  const int64_t lanes = plan_.lanes();

  // Each group, and each vector, takes outputs until it is full or the next has no room.
  output_slots_.resize(static_cast<size_t>(strip.end - strip.begin));
  const Scratch<Reach> groups(ctx, (strip.end - strip.begin) * (is_near ? plan_.blocks : 1));
  int64_t slot = 0;
  Reach group = {}, vector = {};
  ForEachOutput(strip, table, [&](size_t i, int64_t /*pixel*/, int64_t offset) {
    const Reach taps = {(offset + std::min<int64_t>(partner, 0)) & -alignment,
                        offset + std::max<int64_t>(partner, 0) + 1};
    if (group.With(taps).size() > window_room) slot = (slot + kGroupSlots - 1) & -kGroupSlots;
    if (vector.With(taps).size() > vector_room) {
      for (slot = (slot + kGroupSlots - 1) & -kGroupSlots; (slot & (lanes - 1)) != 0;
           slot += kGroupSlots) {
        groups[slot / kGroupSlots] = group;
      }
    }
    group = (slot & (kGroupSlots - 1)) == 0 ? taps : group.With(taps);
    vector = (slot & (lanes - 1)) == 0 ? taps : vector.With(taps);
    groups[slot / kGroupSlots] = group;
    output_slots_[i] = slot++;
  });

  const int64_t last_group = (slot - 1) / kGroupSlots;
  const auto with_twin = [&](int64_t g) {
    return groups[g].With(groups[std::min(g ^ 1, last_group)]);
  };
  plan_.shares_windows = plan_.kind == Kind::kOnePair && !plan_.is_split();
  Reach step = {};
  for (int64_t g = 0; plan_.shares_windows && g <= last_group; g += 2) {
    group = with_twin(g);
    step = (g & (2 * plan_.blocks - 1)) == 0 ? group : step.With(group);
    plan_.shares_windows = group.size() <= window_room && step.size() <= vector_room;
  }

  plan_.steps = RoundUp(slot, slot_multiple) / (2 * lanes);
  plan_.windows = {ctx, slots() / kGroupSlots};
  for (int64_t g = 0; g < slots() / kGroupSlots; ++g) {
    const int64_t used = std::min(g, last_group);
    plan_.windows[plan_.BlockOf(g)] = (plan_.shares_windows ? with_twin(used) : groups[used]).begin;
  }
}

void RowFilter::PlanNearLoads(const CPUContext& ctx) {
  // Loads near the end begin early, so as to reach no further than the windows do.
  const auto [lowest, highest] = std::ranges::minmax(plan_.windows);
  const int64_t last_load = std::max(lowest, highest + kWindowBytes - plan_.vector_bytes());
  const auto last_lane = static_cast<int32_t>(plan_.lanes() - 1);
  plan_.near_loads = {ctx, 2 * plan_.steps};
  plan_.near_lanes = {ctx, slots()};
  int32_t* lanes = plan_.near_lanes.data();
  for (int64_t v = 0; v < 2 * plan_.steps; ++v) {
    const std::span windows = plan_.windows.subspan(v * plan_.blocks, plan_.blocks);
    const int64_t load = plan_.near_loads[v] = std::min(std::ranges::min(windows), last_load);
    for (const int64_t window : windows) {
      const auto first = static_cast<int32_t>((window - load) / kLaneBytes);
      for (int32_t i = 0; i < kGroupSlots; ++i) *lanes++ = std::min(first + i, last_lane);
    }
  }
}

// Gives each lane its shuffle and its weights. Those of an empty slot are zero.
void RowFilter::PlanLanes(const CPUContext& ctx, const ByteTapTable& table, const RowStrip& strip) {
  const bool pairs = plan_.kind != Kind::kFloats;
  const int64_t lanes = plan_.lanes();
  const int64_t per_lane = plan_.rounds * plan_.parts();
  const Scratch<WeightPair> by_pixel = WeightsByPixel(ctx, plan_, table);
  plan_.shuffles = {ctx, slots()};
  plan_.weights = {ctx, slots() * per_lane};
  std::ranges::fill(plan_.shuffles, LaneShuffle{});
  std::ranges::fill(plan_.weights, WeightPair{});

  const int64_t spacing = plan_.is_split() ? 2 : 1;
  const int64_t to_second = plan_.is_split() ? 1 : PartnerOf(plan_);
  int64_t window = 0;
  LaneShuffle* shuffles = nullptr;
  WeightPair* weights = nullptr;
  ForEachOutput(strip, table, [&](size_t i, int64_t pixel, int64_t offset) {
    const int64_t lane = output_slots_[i] & (kGroupSlots - 1);
    if (lane == 0) {
      const int64_t block = plan_.BlockOf(output_slots_[i] / kGroupSlots);
      window = plan_.windows[block];
      shuffles = &plan_.shuffles[block * kGroupSlots];
      weights = &plan_.weights[plan_.WeightsOf(block)];
    }
    const int64_t first = (offset - window) * spacing;
    shuffles[lane].first = LaneShuffle::Selecting(first);
    if (pairs) shuffles[lane].second = LaneShuffle::Selecting(first + to_second);
    const WeightPair* from = &by_pixel[pixel * per_lane];
    for (int64_t k = 0; k < per_lane; ++k) weights[k * lanes + lane] = from[k];
  });
}

RowFilter::Reach RowFilter::ReachOf(int64_t first_step, int64_t end_step) const {
  const bool is_near = plan_.loads == Loads::kNear;
  const int64_t loads_in_step = is_near ? 2 : 2 * plan_.blocks;
  const auto [lowest, highest] = std::ranges::minmax(
      (is_near ? plan_.near_loads : plan_.windows)
          .subspan(first_step * loads_in_step, (end_step - first_step) * loads_in_step));
  const int64_t pixels = (plan_.rounds - 1) * (plan_.kind == Kind::kFloats ? 1 : 2);
  const int64_t travel = (plan_.is_split() ? pixels + 1 : pixels) * plan_.pixel_stride;
  return {lowest + std::min<int64_t>(travel, 0),
          highest + std::max<int64_t>(travel, 0) + (is_near ? plan_.vector_bytes() : kWindowBytes)};
}

void RowFilter::operator()(const FilterRows& rows, std::span<const std::byte> readable) const {
  const auto [lowest_row, highest_row] = std::ranges::minmax(rows.sources);
  const Reach allowed = {readable.data() - lowest_row,
                         readable.data() + readable.size() - highest_row};
  const auto has_room = [&](Reach reach) {
    return loop_ != nullptr && reach.begin >= allowed.begin && reach.end <= allowed.end;
  };
  if (has_room(reach_)) return loop_(plan_, rows, 0, plan_.steps);

  for (int64_t step = 0; step < plan_.steps; ++step) {
    if (has_room(ReachOf(step, step + 1))) {
      loop_(plan_, rows, step, step + 1);
      continue;
    }
    for (int r = 0; r < kFilterRows; ++r) {
      for (int64_t group = 0; group < 2 * plan_.blocks; ++group) {
        FilterGroup(plan_, step * 2 * plan_.blocks + group, rows.sources[r], rows.filtered[r]);
      }
    }
  }
}

}  // namespace pten::cpu
