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

Kind KindOf(const funcs::ByteResize& resize, const ByteTapTable& table) {
  if (resize.arithmetic == funcs::ByteArithmetic::kOpenCVArea) return Kind::kFloats;
  if (table.has_wide_weights()) return Kind::kWidePairs;
  return table.taps() <= 2 && !table.has_negative_weights() ? Kind::kOnePair : Kind::kPairs;
}

// The bytes from a first tap to the second, if they share a window.
int64_t PartnerOf(const FilterPlan& plan) {
  return plan.kind == Kind::kFloats || plan.is_split ? 0 : plan.pixel_stride;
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

// What the vectors would compute for one group of one row. It reads no tap whose weight is zero.
void FilterGroup(const FilterPlan& plan, int64_t group, const std::byte* row, std::byte* filtered) {
  const int64_t block = plan.BlockOf(group);
  const int64_t stride = plan.pixel_stride;
  for (int64_t lane = 0; lane < kGroupSlots; ++lane) {
    const int64_t index = plan.shuffles[block * kGroupSlots + lane].first % kWindowBytes;
    int64_t at = plan.windows[block] + (plan.is_split ? index / 2 : index);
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
  plan_.is_split = pairs && std::abs(strip.pixel_stride) > kWindowBytes / 2;
  PlanWindows(ctx, table, strip, slot_multiple);
  PlanLanes(ctx, table, strip);
  reach_ = ReachOf(0, plan_.steps);
  loop_ = PT_FOR_TARGET(ctx.simd_target(), FilterLoopFor)(plan_);
}

// Gives each output a slot, and each group a window.
void RowFilter::PlanWindows(const CPUContext& ctx, const ByteTapTable& table, const RowStrip& strip,
                            int64_t slot_multiple) {
  const int64_t partner = PartnerOf(plan_);
  const int64_t room = plan_.is_split ? kWindowBytes / 2 : kWindowBytes - std::abs(partner);

  // Each group takes outputs until it is full, or the first tap of the next has no room.
  output_slots_.resize(static_cast<size_t>(strip.end - strip.begin));
  const Scratch<Reach> first_taps(ctx, strip.end - strip.begin);
  int64_t slot = 0;
  Reach taps = {};
  ForEachOutput(strip, table, [&](size_t i, int64_t /*pixel*/, int64_t offset) {
    taps = taps.With({offset, offset + 1});
    if ((slot & (kGroupSlots - 1)) == 0 || taps.size() > room) {
      slot = (slot + kGroupSlots - 1) & -kGroupSlots;
      taps = {offset, offset + 1};
    }
    first_taps[slot / kGroupSlots] = taps;
    output_slots_[i] = slot++;
  });

  const int64_t last_group = (slot - 1) / kGroupSlots;
  const auto with_twin = [&](int64_t group) {
    return first_taps[group].With(first_taps[std::min(group ^ 1, last_group)]);
  };
  plan_.shares_windows = plan_.kind == Kind::kOnePair && !plan_.is_split;
  for (int64_t group = 0; plan_.shares_windows && group <= last_group; group += 2) {
    plan_.shares_windows = with_twin(group).size() <= room;
  }

  plan_.steps = RoundUp(slot, slot_multiple) / (2 * plan_.lanes());
  plan_.windows = {ctx, slots() / kGroupSlots};
  for (int64_t group = 0; group < slots() / kGroupSlots; ++group) {
    const int64_t used = std::min(group, last_group);
    taps = plan_.shares_windows ? with_twin(used) : first_taps[used];
    plan_.windows[plan_.BlockOf(group)] = taps.begin + std::min<int64_t>(partner, 0);
  }
}

// Gives each lane its shuffle and its weights. Those of an empty slot are zero.
void RowFilter::PlanLanes(const CPUContext& ctx, const ByteTapTable& table, const RowStrip& strip) {
  const bool pairs = plan_.kind != Kind::kFloats;
  const int64_t partner = PartnerOf(plan_);
  const int64_t lanes = plan_.lanes();
  const int64_t rounds = plan_.rounds;
  const int64_t parts = plan_.parts();
  plan_.shuffles = {ctx, slots()};
  plan_.weights = {ctx, slots() * rounds * parts};
  std::ranges::fill(plan_.shuffles, LaneShuffle{});
  std::ranges::fill(plan_.weights, WeightPair{});

  ForEachOutput(strip, table, [&](size_t i, int64_t pixel, int64_t offset) {
    const int64_t block = plan_.BlockOf(output_slots_[i] / kGroupSlots);
    const int64_t lane = output_slots_[i] % kGroupSlots;
    const int64_t index = offset - plan_.windows[block];
    LaneShuffle& shuffle = plan_.shuffles[block * kGroupSlots + lane];
    shuffle.first = LaneShuffle::Selecting(plan_.is_split ? 2 * index : index);
    if (pairs)
      shuffle.second = LaneShuffle::Selecting(plan_.is_split ? 2 * index + 1 : index + partner);

    const float* from = table.weights(pixel);
    WeightPair* to = &plan_.weights[plan_.WeightsOf(block) + lane];
    for (int64_t round = 0; round < rounds; ++round, to += parts * lanes) {
      *to = pairs ? WeightPair::Of(from + 2 * round, parts == 2, 0)
                  : std::bit_cast<WeightPair>(from[round]);
      if (parts == 2) to[lanes] = WeightPair::Of(from + 2 * round, true, 1);
    }
  });
}

RowFilter::Reach RowFilter::ReachOf(int64_t first_step, int64_t end_step) const {
  const int64_t* windows = plan_.windows.data();
  const auto [lowest, highest] = std::minmax_element(windows + first_step * 2 * plan_.blocks,
                                                     windows + end_step * 2 * plan_.blocks);
  const int64_t pixels = (plan_.rounds - 1) * (plan_.kind == Kind::kFloats ? 1 : 2);
  const int64_t travel = (plan_.is_split ? pixels + 1 : pixels) * plan_.pixel_stride;
  return {*lowest + std::min<int64_t>(travel, 0),
          *highest + std::max<int64_t>(travel, 0) + kWindowBytes};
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
