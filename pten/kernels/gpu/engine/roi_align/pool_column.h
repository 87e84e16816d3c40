// What one thread pools from the tables: a few channels of a column of bins.
#pragma once

#include <algorithm>
#include <cstdint>

#include "pten/kernels/gpu/engine/roi_align/pooling.h"
#include "pten/kernels/gpu/engine/roi_align/tables.h"
#include "pten/kernels/gpu/engine/store_channels.h"

namespace pten::gpu {

// Channels that are adjacent and aligned, and move as one.
template <class Element>
struct PackedChannels {
  static constexpr int kLanes = kPackLanes<Element>;
  using Values = Pack<Element, kLanes>;

  __device__ Values Read(const Element* x, int32_t offset) const {
    return Load<kLanes>(x + offset);
  }
  __device__ void Write(const Values& values, Element* out, int32_t offset) const {
    StoreChannels(values, out, offset, stride);
  }

  int32_t stride;
  int32_t left;
};

// Channels at any distance, which still share their taps.
template <class Element>
struct LooseChannels {
  static constexpr int kLanes = std::min(kPackLanes<Element>, 4);
  using Values = Pack<Element, kLanes>;

  __device__ Values Read(const Element* x, int32_t offset) const {
    Values values = {};
#pragma unroll
    for (int lane = 0; lane < kLanes; ++lane) {
      if (lane < left) values[lane] = x[offset + lane * stride];
    }
    return values;
  }
  __device__ void Write(const Values& values, Element* out, int32_t offset) const {
#pragma unroll
    for (int lane = 0; lane < kLanes; ++lane) {
      if (lane < left) out[offset + lane * stride] = values[lane];
    }
  }

  int32_t stride;
  int32_t left;  // From the first of these to the end of all.
};

// Pools each row of the image across the column, and then those rows into bins. A bin shares at
// most two rows with the one above, so the last two are kept, and no pixel is loaded twice.
template <class Element, class Channels, bool kMax, class T = ComputeType<Element>>
class ColumnPooler {
 public:
  // `origin` is the offset in `x` of the first of `channels`, in the box's image.
  __device__ ColumnPooler(const AxisTable<T>& cols, int32_t entry, const Element* x, int32_t origin,
                          Channels channels)
      : x_(x),
        origin_(origin),
        channels_(channels),
        head_(cols.heads[entry]),
        taps_(cols.TapsOf(entry)),
        first_group_(Load<kTapGroup>(taps_)) {}

  __device__ typename Channels::Values PoolBin(const AxisTable<T>& rows, int32_t entry) {
    const BinHead<T> head = rows.heads[entry];
    const BinTap<T>* taps = rows.TapsOf(entry);
    Sums totals = Repeated(head.initial);
#pragma unroll 1
    for (int32_t left = head.taps; left > 0; --left) {
      const BinTap<T> tap = *taps++;
      const bool is_older = tap.offset == older_.offset;
      if (!is_older && tap.offset != newer_.offset) {
        older_ = newer_;
        newer_ = {tap.offset, PoolRow(origin_ + tap.offset)};
      }
      Sums row;
#pragma unroll
      for (int lane = 0; lane < kLanes; ++lane) {
        const T older = older_.sums[lane], newer = newer_.sums[lane];
        row[lane] = is_older ? older : newer;
      }
      TakeInAll(tap.weight, row, &totals);
    }
    typename Channels::Values result;
#pragma unroll
    for (int lane = 0; lane < kLanes; ++lane) result[lane] = static_cast<Element>(totals[lane]);
    return result;
  }

 private:
  static constexpr int kLanes = Channels::kLanes;
  using Sums = Pack<T, kLanes>;
  using Group = Pack<BinTap<T>, kTapGroup>;

  struct Row {
    int32_t offset = INT32_MIN;  // That of no row.
    Sums sums = {};
  };

  __device__ static Sums Repeated(T initial) {
    Sums sums;
    for (T& sum : sums.lanes) sum = kMax ? initial : 0;
    return sums;
  }

  template <class Values>
  __device__ static void TakeInAll(T weight, const Values& values, Sums* sums) {
#pragma unroll
    for (int lane = 0; lane < kLanes; ++lane) {
      (*sums)[lane] = TakeIn(kMax, (*sums)[lane], weight, static_cast<T>(values[lane]));
    }
  }

  __device__ Sums PoolRow(int32_t row) const {
    Sums sums = Repeated(head_.initial);
    TakeInGroup(row, first_group_, head_.taps, &sums);
#pragma unroll 1
    for (int32_t done = kTapGroup; done < head_.taps; done += kTapGroup) {
      TakeInGroup(row, Load<kTapGroup>(taps_ + done), head_.taps - done, &sums);
    }
    return sums;
  }

  // All loads start before the first is used. To a sum, the padding adds 0.
  __device__ void TakeInGroup(int32_t row, const Group& group, int32_t count, Sums* sums) const {
    typename Channels::Values pixels[kTapGroup] = {};
#pragma unroll
    for (int k = 0; k < kTapGroup; ++k) {
      if (k < count) pixels[k] = channels_.Read(x_, row + group[k].offset);
    }
#pragma unroll
    for (int k = 0; k < kTapGroup; ++k) {
      if (!kMax || k < count) TakeInAll(group[k].weight, pixels[k], sums);
    }
  }

  const Element* x_;
  int32_t origin_;
  Channels channels_;
  BinHead<T> head_;
  const BinTap<T>* taps_;
  Group first_group_;  // Most bins have no other.
  Row older_, newer_;
};

}  // namespace pten::gpu
