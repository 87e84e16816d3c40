// Pooling along one axis: each bin is the sum, or the largest, of a few weighted rows.
#pragma once

#include <cstdint>
#include <span>

#include "pten/backends/cpu/simd_target.h"
#include "pten/core/data_type.h"
#include "pten/kernels/cpu/engine/tiles.h"

namespace pten::cpu {

template <class T>
struct BinTap {
  int64_t row;
  T weight;
};

template <class T>
struct Bin {
  std::span<const BinTap<T>> taps;
  T initial;  // What the sum or the maximum starts from.
};

// Each place in the two patches holds a run of packed values, of which there are `length`.
struct Runs {
  int64_t cols;
  int64_t length;
};

// T is float or double, and the type of the results.
template <class T>
class TapPool {
 public:
  using Loop = void (*)(std::span<const Bin<T>> bins, Patch from, Patch to, Runs runs);

  // `source` is the dtype that is read: T, or for float also a half. A maximum keeps any NaN.
  // No bin will have more than `most_taps`.
  TapPool(SimdTarget target, DataType source, bool takes_max, int64_t most_taps);

  // Row i of `to` becomes `bins[i]` of the rows of `from`.
  void operator()(std::span<const Bin<T>> bins, Patch from, Patch to, Runs runs) const {
    sums_in_parts_ ? SumInParts(bins, from, to, runs) : loop_(bins, from, to, runs);
  }

 private:
  void SumInParts(std::span<const Bin<T>> bins, Patch from, Patch to, Runs runs) const;

  Loop loop_;
  int64_t source_size_;
  bool sums_in_parts_;
};

// Copies rows of `bytes` past the cache, for a result too large to stay in it. Other threads see
// them after FinishStreaming.
using RowStreamer = void (*)(Patch from, Patch to, int64_t rows, int64_t bytes);

RowStreamer RowStreamerFor(SimdTarget target);
void FinishStreaming();

}  // namespace pten::cpu
