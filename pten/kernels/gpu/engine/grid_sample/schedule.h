// Which thread of a grid_sample takes which point, and which of its channels.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "pten/kernels/gpu/engine/divisor.h"
#include "pten/kernels/gpu/engine/launch.h"
#include "pten/kernels/gpu/engine/pack.h"
#include "pten/kernels/grid_shape.h"

namespace pten::gpu {

// Points are taken in square patches of the grid, whose windows overlap however it is turned. A
// line of points across a turned image would use a few bytes of each sector that it fetched.
class PointOrder {
 public:
  static constexpr int kSide = 16;
  static constexpr int kPatchPoints = kSide * kSide;

  // The grids of all images are stacked into rows of `cols`. If those would leave too much of the
  // patches empty, the points are taken in their own order.
  PointOrder(int64_t points, int64_t cols) {
    const bool fills = PatchesFor(points, cols) * kPatchPoints <= points + points / 8;
    patches_ = PatchesFor(points, fills ? cols : kSide);
    points_ = static_cast<int32_t>(points);
    cols_ = static_cast<int32_t>(fills ? cols : kSide);
    patches_across_ = Divisor<int32_t>(CeilDiv(cols_, kSide));
  }

  int64_t patches() const { return patches_; }

  // Negative where a patch overhangs the grid.
  __device__ int32_t PointAt(uint32_t slot) const {
    const auto [down, across] = patches_across_.Divide(static_cast<int32_t>(slot / kPatchPoints));
    const int32_t row = down * kSide + static_cast<int32_t>(slot / kSide % kSide);
    const int32_t col = across * kSide + static_cast<int32_t>(slot % kSide);
    const int32_t point = row * cols_ + col;
    return col < cols_ && point < points_ ? point : -1;
  }

 private:
  static int64_t PatchesFor(int64_t points, int64_t cols) {
    return CeilDiv(CeilDiv(points, cols), kSide) * CeilDiv(cols, kSide);
  }

  int64_t patches_;
  int32_t points_;
  int32_t cols_;
  Divisor<int32_t> patches_across_;
};

// A block takes a task: some points, and a group of channels. Each point has a team of adjacent
// threads, which take the group's packs in turn.
struct GridSchedule {
  static_assert(PointOrder::kPatchPoints == kBlockThreads);

  // A pack is `lanes` channels of `element_size` bytes. The result has fewer than 2^31 elements.
  GridSchedule(const GPUContext& ctx, const GridShape<float>& shape, int64_t grid_cols,
               int64_t element_size, int lanes)
      : order(shape.images * shape.points, grid_cols), image_points(shape.points) {
    constexpr int64_t kLeastTurns = 4;  // That pay for placing a window again.
    const int64_t packs = shape.channels / lanes;
    const int64_t team = TeamFor(shape, element_size, lanes);
    const int64_t group_tasks = order.patches() * team;
    const int64_t turns = CeilDiv(packs, team);
    // A few waves fill the card. More blocks would each pay for a start, for little work.
    const int64_t enough = CeilDiv(ctx.max_blocks(), 4);
    const int64_t group_turns = std::max(kLeastTurns, CeilDiv(turns, CeilDiv(enough, group_tasks)));
    team_bits = std::countr_zero(static_cast<uint64_t>(team));
    group_channels = static_cast<int32_t>(std::min(group_turns * team, packs) * lanes);
    groups = Divisor<int32_t>(CeilDiv(turns, group_turns));
    tasks = static_cast<int32_t>(group_tasks * groups.value());
    blocks = BlocksFor(ctx, std::min<int64_t>(tasks, enough));
  }

  PointOrder order;
  Divisor<int32_t> image_points;
  Divisor<int32_t> groups;
  int32_t group_channels;
  int32_t tasks;
  unsigned blocks;
  int team_bits;

 private:
  // Planes want a warp along the points, and pixels want a cache line of channels. If x has the
  // one and the result the other, a warp keeps a sector of points.
  static int64_t TeamFor(const GridShape<float>& shape, int64_t element_size, int lanes) {
    constexpr int64_t kLineBytes = 128;
    const bool reads_pixels = shape.channel_stride == 1;
    if (!reads_pixels && !shape.channels_last) return 1;
    const int64_t wanted = reads_pixels && shape.channels_last
                               ? std::min<int64_t>(kLineBytes / (lanes * element_size), kWarpSize)
                               : kWarpSize / (kSectorBytes / element_size);
    // With two turns or more, few threads idle in the last.
    const int64_t most = std::max<int64_t>(shape.channels / lanes / 2, 1);
    return std::min(wanted, static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(most))));
  }
};

}  // namespace pten::gpu
