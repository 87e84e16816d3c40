// One axis counts the rows, and all the others together the columns. A thread takes a few columns
// down a run of rows. It keeps their taps, and the last input rows blended by those taps, so a
// growing image costs it little more than one blend of registers and one store for each row.
#pragma once

#include <algorithm>
#include <cstdint>

#include "pten/kernels/gpu/engine/launch.h"
#include "pten/kernels/gpu/engine/resize/blend_sum.h"
#include "pten/kernels/gpu/engine/resize/blend_walk.h"

namespace pten::gpu {

inline constexpr int kSweepThreads = 128;

// The columns of a thread, if each has taps of its own. Otherwise it has one pack of channels.
inline constexpr int kSeparateColumns = 4;

struct ColumnSweep {
  BlendWalk<int32_t> columns;
  TapTable<NarrowTap> across[2];  // With two, a column's taps are their products.
  TapTable<NarrowTap> down;       // Unless the rows keep their number.
  int32_t height;
  int32_t from_stride;
  int32_t to_stride;
  int32_t run;
  Divisor<int32_t> runs;
  int32_t tiles;
  bool stores_packs;
};

template <class T, int kTaps, bool kShareTaps>
class SweptColumns {
 public:
  static constexpr int kLanes = kShareTaps ? kPackLanes<T> : kSeparateColumns;
  using Row = WeightedSum<float, kLanes>;

  // Columns that are stored one by one are a block's width apart, so that a warp's are adjacent.
  __device__ SweptColumns(const ColumnSweep& sweep, int32_t group)
      : stores_packs_(kShareTaps || sweep.stores_packs) {
    const auto thread = static_cast<int32_t>(threadIdx.x);
#pragma unroll
    for (int i = 0; i < kSets; ++i) {
      const int32_t column = group * kSweepThreads * kLanes +
                             (stores_packs_ ? thread * kLanes + i : i * kSweepThreads + thread);
      const auto at = sweep.columns[std::min(column, sweep.columns.count() - 1)];
      targets_[i] = column < sweep.columns.count() ? at.to : kNowhere;
#pragma unroll
      for (int k = 0; k < kTaps; ++k) {
        taps_[i][k] = TapOf(sweep, at, k);
        taps_[i][k].offset += at.from;
      }
    }
  }

  __device__ bool empty() const { return targets_[0] == kNowhere; }

  __device__ Row Blend(const T* __restrict__ x, int32_t row_offset) const {
    Pack<T, kSetLanes> values[kSets][kTaps];
#pragma unroll
    for (int i = 0; i < kSets; ++i) {
#pragma unroll
      for (int k = 0; k < kTaps; ++k) {
        values[i][k] = Load<kSetLanes>(x + (row_offset + taps_[i][k].offset));
      }
    }
    Row row;
#pragma unroll
    for (int i = 0; i < kSets; ++i) {
      WeightedSum<float, kSetLanes> sum;
#pragma unroll
      for (int k = 0; k < kTaps; ++k) sum.Add(taps_[i][k].weight, values[i][k]);
#pragma unroll
      for (int lane = 0; lane < kSetLanes; ++lane) row[i * kSetLanes + lane] = sum[lane];
    }
    return row;
  }

  __device__ void Write(const Row& row, T* __restrict__ out, int32_t row_offset) const {
    const Pack<T, kLanes> values = row.template As<T>();
    if (stores_packs_) return Store(values, out + (row_offset + targets_[0]));
#pragma unroll
    for (int i = 0; i < kSets; ++i) {
      if (targets_[i] != kNowhere) out[row_offset + targets_[i]] = values[i];
    }
  }

 private:
  static constexpr int kSets = kShareTaps ? 1 : kLanes;
  static constexpr int kSetLanes = kLanes / kSets;
  static constexpr int32_t kNowhere = -1;

  __device__ static NarrowTap TapOf(const ColumnSweep& sweep, const BlendPosition<int32_t>& at,
                                    int k) {
    if (kTaps == 2 || sweep.across[0].width == kTaps) return sweep.across[0].At(at.outputs[0], k);
    const NarrowTap outer = sweep.across[0].At(at.outputs[0], k / 2);
    const NarrowTap inner = sweep.across[1].At(at.outputs[1], k % 2);
    return {outer.offset + inner.offset, outer.weight * inner.weight};
  }

  NarrowTap taps_[kSets][kTaps];
  int32_t targets_[kSets];
  bool stores_packs_;
};

template <int kTaps, class T, class Columns>
__device__ void BlendRun(const ColumnSweep& sweep, const Columns& columns, int32_t begin,
                         int32_t end, const T* __restrict__ x, T* __restrict__ out) {
  using Row = typename Columns::Row;
  Row rows[kTaps];
  int32_t held[kTaps] = {};
#pragma unroll 1
  for (int32_t j = begin; j < end; ++j) {
    NarrowTap taps[kTaps];
    bool stays = j > begin;
    bool advances = j > begin;
#pragma unroll
    for (int k = 0; k < kTaps; ++k) {
      taps[k] = sweep.down.At(j, k);
      stays = stays && taps[k].offset == held[k];
      if (k + 1 < kTaps) advances = advances && taps[k].offset == held[k + 1];
      held[k] = taps[k].offset;
    }
    const int kept = advances ? kTaps - 1 : 0;
#pragma unroll 1
    for (int fresh = stays ? kTaps : kept; fresh < kTaps; ++fresh) {
#pragma unroll
      for (int k = 1; k < kTaps; ++k) rows[k - 1] = rows[k];
      rows[kTaps - 1] = columns.Blend(x, sweep.down.At(j, fresh).offset);
    }
    Row sum;
#pragma unroll
    for (int k = 0; k < kTaps; ++k) sum.Add(taps[k].weight, rows[k]);
    columns.Write(sum, out, j * sweep.to_stride);
  }
}

// The runs of a group of columns are neighbouring tiles, so the rows that they share are in cache.
// Without a number of blocks to aim for, the compiler saves registers by loading one tap at a time.
template <class T, int kTapsDown, int kTapsAcross, bool kShareTaps>
__global__ void __launch_bounds__(kSweepThreads, kTapsAcross > 2 ? 5 : 8)
    SweepColumns(const T* __restrict__ x, T* __restrict__ out,
                 const __grid_constant__ ColumnSweep sweep) {
  for (const int32_t tile : BlockRange(sweep.tiles)) {
    const auto [group, run] = sweep.runs.Divide(tile);
    const SweptColumns<T, kTapsAcross, kShareTaps> columns(sweep, group);
    if (columns.empty()) continue;
    const int32_t begin = run * sweep.run;
    const int32_t end = std::min(begin + sweep.run, sweep.height);
    if constexpr (kTapsDown > 1) {
      BlendRun<kTapsDown>(sweep, columns, begin, end, x, out);
    } else {
      // Two rows at a time, for more loads in flight.
#pragma unroll 1
      for (int32_t j = begin; j < end; j += 2) {
        const auto row = columns.Blend(x, j * sweep.from_stride);
        const auto next = columns.Blend(x, std::min(j + 1, end - 1) * sweep.from_stride);
        columns.Write(row, out, j * sweep.to_stride);
        if (j + 1 < end) columns.Write(next, out, (j + 1) * sweep.to_stride);
      }
    }
  }
}

}  // namespace pten::gpu
