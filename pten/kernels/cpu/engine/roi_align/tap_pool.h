// Pooling along one axis: each bin is the sum, or the largest, of a few weighted rows.
#pragma once

#include <cstdint>
#include <span>

#include "pten/backends/cpu/simd_target.h"
#include "pten/core/data_type.h"
#include "pten/kernels/cpu/engine/tiles.h"

namespace pten::cpu {

// The error of a running sum grows with its length, so longer ones are done in parts.
inline constexpr int64_t kMaxRunningSum = 128;

template <class T>
struct BinTap {
  int32_t row;
  T weight;
};

template <class T>
struct Bin {
  std::span<const BinTap<T>> taps() const { return {first_tap, static_cast<size_t>(tap_count)}; }

  const BinTap<T>* first_tap;
  int32_t tap_count;
  T initial;  // What the sum or the maximum starts from.
};

// Each place in the two patches holds a run of packed values, of which there are `length`.
struct PackedRuns {
  int64_t cols;
  int64_t length;
};

// T is float or double, and the type of the results.
template <class T>
class TapPool {
 public:
  // Patches go by reference, as copying one that was just built stalls on its stores.
  using Loop = void (*)(std::span<const Bin<T>> bins, const Patch& from, const Patch& to,
                        PackedRuns runs);

  // `source` is the dtype that is read: T, or for float also a half. A maximum keeps any NaN.
  // No bin will have more than `most_taps`.
  TapPool(SimdTarget target, DataType source, bool takes_max, int64_t most_taps);

  // Row i of `to` becomes `bins[i]` of the rows of `from`.
  void operator()(std::span<const Bin<T>> bins, const Patch& from, const Patch& to,
                  PackedRuns runs) const {
    sums_in_parts_ ? SumInParts(bins, from, to, runs) : loop_(bins, from, to, runs);
  }

 private:
  void SumInParts(std::span<const Bin<T>> bins, const Patch& from, const Patch& to,
                  PackedRuns runs) const;

  Loop loop_;
  int64_t source_size_;
  bool sums_in_parts_;
};

// Copies rows of `bytes`.
using RowWriter = void (*)(const Patch& from, const Patch& to, int64_t rows, int64_t bytes);

// One that `streams` goes past the cache, for a result too large to stay in it. Other threads see
// its rows after FinishStreaming.
RowWriter RowWriterFor(SimdTarget target, bool streams);
void FinishStreaming();

}  // namespace pten::cpu
