#include "pten/kernels/cpu/engine/resize_bytes_filter.h"

#include <algorithm>
#include <bit>
#include <cstdlib>

#include "pten/core/ceil_div.h"

#define HWY_TARGET_INCLUDE "pten/kernels/cpu/engine/resize_bytes_filter-inl.h"
#include "pten/backends/cpu/simd.h"
#include HWY_TARGET_INCLUDE

namespace pten::cpu {
namespace {

using Kind = FilterPlan::Kind;

// A shuffle's lane is four byte indices, of which these select zero.
constexpr uint32_t kZeroBytes = 0x80808080;

Kind KindOf(const funcs::ByteResize& resize, const ByteTapTable& table) {
  if (resize.arithmetic == funcs::ByteArithmetic::kOpenCVArea) return Kind::kFloats;
  if (table.has_wide_weights()) return Kind::kWidePairs;
  return table.taps() <= 2 && !table.has_negative_weights() ? Kind::kOnePair : Kind::kPairs;
}

// Visits the outputs of a strip with their pixel, counted from the strip's first, and their
// channel.
template <class Visit>
void ForEachOutput(const RowStrip& strip, const Visit& visit) {
  const auto [channels, pixel_stride, channel_stride, begin, end] = strip;
  for (int64_t i = 0, pixel = 0, c = begin % channels; i < end - begin; ++i) {
    visit(static_cast<size_t>(i), pixel, c * channel_stride);
    if (++c == channels) c = 0, ++pixel;
  }
}

// What the vectors would compute for one group of one row. It reads no tap whose weight is zero.
void FilterGroup(const FilterPlan& plan, int64_t group, const std::byte* row, std::byte* filtered) {
  const int64_t block = plan.BlockOf(group);
  const int64_t stride = plan.pixel_stride;
  for (int64_t lane = 0; lane < kGroupSlots; ++lane) {
    const uint32_t index = plan.shuffles[block * kGroupSlots + lane] & 0xff;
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
      sum += times_tap(weights->first + (int64_t{high.first} << kLowWeightBits));
      sum += times_tap(weights->second + (int64_t{high.second} << kLowWeightBits));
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
  if (pairs) plan_.descale = resize.filter_descale();
  plan_.blocks = PT_FOR_TARGET(ctx.simd_target(), BlocksInVector)();
  plan_.rounds = CeilDiv(table.taps(), pairs ? 2 : 1);
  plan_.pixel_stride = strip.pixel_stride;
  plan_.is_split = pairs && std::abs(strip.pixel_stride) > kWindowBytes / 2;
  Plan(ctx, table, strip, slot_multiple);
  reach_ = ReachOf(0, plan_.steps);
  loop_ = PT_FOR_TARGET(ctx.simd_target(), FilterLoopFor)(plan_);
}

void RowFilter::Plan(const CPUContext& ctx, const ByteTapTable& table, const RowStrip& strip,
                     int64_t slot_multiple) {
  const bool pairs = plan_.kind != Kind::kFloats;
  const bool is_split = plan_.is_split;
  const int64_t stride = strip.pixel_stride;
  // From a first tap to the second, if they share a window, and the room that leaves for first
  // taps.
  const int64_t partner = pairs && !is_split ? stride : 0;
  const int64_t room = is_split ? kWindowBytes / 2 : kWindowBytes - std::abs(partner);

  // Each group takes outputs until it is full or the next does not fit.
  output_slots_.resize(static_cast<size_t>(strip.end - strip.begin));
  const Scratch<int64_t> lowest_of_group(ctx, strip.end - strip.begin);
  int64_t slot = 0;
  int64_t lowest = 0;
  int64_t highest = 0;
  ForEachOutput(strip, [&](size_t i, int64_t pixel, int64_t channel_offset) {
    const int64_t offset = table[pixel].first * stride + channel_offset;
    lowest = std::min(lowest, offset);
    highest = std::max(highest, offset);
    if (slot % kGroupSlots == 0 || highest - lowest >= room) {
      slot = (slot + kGroupSlots - 1) & -kGroupSlots;
      lowest = highest = offset;
    }
    lowest_of_group[slot / kGroupSlots] = lowest;
    output_slots_[i] = slot++;
  });

  const int64_t lanes = plan_.lanes();
  const int64_t rounds = plan_.rounds;
  const int64_t parts = plan_.parts();
  plan_.steps = CeilDiv(slot, slot_multiple) * slot_multiple / (2 * lanes);
  plan_.windows = {ctx, slots() / kGroupSlots};
  plan_.shuffles = {ctx, slots()};
  plan_.weights = {ctx, slots() * rounds * parts};
  for (int64_t group = 0; group < slots() / kGroupSlots; ++group) {
    plan_.windows[plan_.BlockOf(group)] =
        lowest_of_group[std::min(group, (slot - 1) / kGroupSlots)] + std::min<int64_t>(partner, 0);
  }
  std::fill_n(plan_.shuffles.data(), slots(), kZeroBytes);
  std::fill_n(plan_.weights.data(), slots() * rounds * parts, WeightPair{});

  ForEachOutput(strip, [&](size_t i, int64_t pixel, int64_t channel_offset) {
    const int64_t block = plan_.BlockOf(output_slots_[i] / kGroupSlots);
    const int64_t lane = output_slots_[i] % kGroupSlots;
    const int64_t index = table[pixel].first * stride + channel_offset - plan_.windows[block];
    const auto first = static_cast<uint32_t>(is_split ? 2 * index : index);
    const auto second = static_cast<uint32_t>(is_split ? 2 * index + 1 : index + partner);
    plan_.shuffles[block * kGroupSlots + lane] =
        pairs ? (kZeroBytes & 0xff00ff00) | first | second << 16 : (kZeroBytes & ~0xffU) | first;

    const float* from = table.weights(pixel);
    WeightPair* to = &plan_.weights[plan_.WeightsOf(block) + lane];
    for (int64_t round = 0; round < rounds; ++round) {
      for (int64_t part = 0; part < parts; ++part, to += lanes) {
        *to = pairs ? WeightPair::Of(from + 2 * round, parts == 2, part)
                    : std::bit_cast<WeightPair>(from[round]);
      }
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

void RowFilter::operator()(const Sources& rows, std::span<const std::byte> readable,
                           const Targets& filtered) const {
  const auto [lowest_row, highest_row] = std::ranges::minmax(rows);
  const Reach allowed = {readable.data() - lowest_row,
                         readable.data() + readable.size() - highest_row};
  const auto has_room = [&](Reach reach) {
    return loop_ != nullptr && reach.begin >= allowed.begin && reach.end <= allowed.end;
  };
  if (has_room(reach_)) return loop_(plan_, rows, filtered, 0, plan_.steps);

  for (int64_t step = 0; step < plan_.steps; ++step) {
    if (has_room(ReachOf(step, step + 1))) {
      loop_(plan_, rows, filtered, step, step + 1);
      continue;
    }
    for (size_t r = 0; r < kFilterRows; ++r) {
      for (int64_t group = 0; group < 2 * plan_.blocks; ++group) {
        FilterGroup(plan_, step * 2 * plan_.blocks + group, rows[r], filtered[r]);
      }
    }
  }
}

}  // namespace pten::cpu
