// The first pass of ResizeBytes, which filters across rows of bytes.
//
// Four neighbouring outputs, a group, mostly find their first two taps within one window of 16
// bytes. One shuffle spreads those into pairs of int16, and one multiply-add weighs them. Each
// further round moves the window on by two pixels and uses the same shuffle. A vector holds as
// many groups as it has 16-byte blocks. The windows, shuffles and weights are planned once, for any
// ratio, channel count and strides, and are replayed on several rows at a time.
//
// Where a vector has four blocks, a load for each would set the pace. Its windows are then kept
// near each other if they can be, so that one load holds them all and a permutation deals them out.
//
// A group whose outputs lie too far apart has fewer than four. The slots that it leaves empty stay
// in the filtered rows, and are squeezed out after the blend.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "pten/kernels/byte_tap_table.h"
#include "pten/kernels/funcs/byte_resize.h"

namespace pten::cpu {

inline constexpr int64_t kWindowBytes = 16;
inline constexpr int64_t kGroupSlots = 4;
inline constexpr int64_t kLaneBytes = kWindowBytes / kGroupSlots;
inline constexpr int64_t kNearBlocks = 4;
inline constexpr int kFilterRows = 4;

// How a row lies in memory, and which of its outputs are wanted, counting pixel by pixel.
struct RowStrip {
  int64_t channels = 1;
  int64_t pixel_stride = 1;
  int64_t channel_stride = 0;
  int64_t begin = 0;
  int64_t end = 0;
};

// Which bytes of a window become the two int16 of a lane. A byte index of 0x80 selects zero.
struct LaneShuffle {
  uint16_t first = 0x8080;
  uint16_t second = 0x8080;

  static uint16_t Selecting(int64_t byte) { return static_cast<uint16_t>(0x8000 | byte); }
};

// A step is two vectors of sums, which make one vector of int16.
struct FilterPlan {
  enum class Kind : uint8_t {
    kOnePair,    // Of weights that are not negative, so the sums need no clamp.
    kPairs,      // A round is two taps.
    kWidePairs,  // The same, with two vectors of weights.
    kFloats,     // A round is one tap.
  };

  enum class Loads : uint8_t {
    kEach,   // One for each window.
    kNear,   // One for each vector. Windows begin on multiples of kLaneBytes.
    kSplit,  // For pixels too far apart to share a window: 8 bytes from each, interleaved.
  };

  bool is_split() const { return loads == Loads::kSplit; }
  int64_t vector_bytes() const { return blocks * kWindowBytes; }
  int64_t lanes() const { return blocks * kGroupSlots; }
  int64_t parts() const { return kind == Kind::kWidePairs ? 2 : 1; }

  // Which block of which vector computes a group, as one index. Narrowing two vectors to int16
  // takes their blocks in turn, so groups are dealt out that way unless a vector must have
  // neighbours.
  int64_t BlockOf(int64_t group) const {
    if (kind == Kind::kFloats || (loads == Loads::kNear && !shares_windows)) return group;
    const int64_t in_step = group & (2 * blocks - 1);
    return group - in_step + (in_step & 1) * blocks + in_step / 2;
  }

  // Where the weights of a block's first round begin.
  int64_t WeightsOf(int64_t block) const {
    const int64_t in_vector = block & (blocks - 1);
    return ((block - in_vector) * rounds * parts() + in_vector) * kGroupSlots;
  }

  Kind kind = Kind::kPairs;
  Loads loads = Loads::kEach;
  funcs::Descale descale;
  int64_t blocks = 1;  // In a vector.
  int64_t steps = 0;
  int64_t rounds = 0;
  int64_t pixel_stride = 0;

  // Whether both vectors of every step have the same windows, as they do in an enlargement.
  bool shares_windows = false;

  Scratch<int64_t> windows;       // For each block.
  Scratch<LaneShuffle> shuffles;  // For each lane.

  // By vector, round, part and lane. For kFloats, the bits of a float.
  Scratch<WeightPair> weights;

  // For kNear: where each vector is loaded, and the lane of that load which each lane takes.
  Scratch<int64_t> near_loads;
  Scratch<int32_t> near_lanes;
};

struct FilterRows {
  const std::byte* sources[kFilterRows];
  const std::byte* upcoming[kFilterRows];  // To prefetch.
  std::byte* filtered[kFilterRows];
};

class RowFilter {
 public:
  using Loop = void (*)(const FilterPlan&, FilterRows, int64_t first_step, int64_t end_step);

  // `slot_multiple` is a power of two, and at least a step.
  RowFilter(const CPUContext& ctx, const funcs::ByteResize& resize, const RowStrip& strip,
            int64_t slot_multiple);

  // The length of a filtered row, whose elements are int16, or float for OpenCV's area.
  int64_t slots() const { return plan_.steps * 2 * plan_.lanes(); }
  int64_t row_bytes() const { return slots() * (plan_.kind == FilterPlan::Kind::kFloats ? 4 : 2); }

  // The slot of each output.
  const std::vector<int64_t>& output_slots() const { return output_slots_; }

  // Vector loads may pass the bytes that a row needs, but stay within `readable`.
  void operator()(const FilterRows& rows, std::span<const std::byte> readable) const;

 private:
  struct Reach {
    int64_t begin;
    int64_t end;

    int64_t size() const { return end - begin; }
    Reach With(Reach other) const {
      return {std::min(begin, other.begin), std::max(end, other.end)};
    }
  };

  void PlanLanes(const CPUContext& ctx, const ByteTapTable& table, const RowStrip& strip);
  void PlanWindows(const CPUContext& ctx, const ByteTapTable& table, const RowStrip& strip,
                   int64_t slot_multiple);
  void PlanNearLoads(const CPUContext& ctx);
  Reach ReachOf(int64_t first_step, int64_t end_step) const;

  FilterPlan plan_;
  std::vector<int64_t> output_slots_;
  Reach reach_ = {};
  Loop loop_ = nullptr;  // Null where there are no vectors.
};

}  // namespace pten::cpu
