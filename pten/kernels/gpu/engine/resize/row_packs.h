// Aligned packs over rows of any length. A row's first pack may begin before it, and its last may
// end after it. Those two are stored an element at a time.
#pragma once

#include <cstdint>
#include <numeric>

#include "pten/core/ceil_div.h"
#include "pten/kernels/gpu/engine/pack.h"

namespace pten::gpu {

// How many elements before `row` its first pack begins.
template <int kLanes, class T>
__host__ __device__ int LeadOf(const T* row) {
  return static_cast<int>(reinterpret_cast<uintptr_t>(row) / sizeof(T) % kLanes);
}

// Enough for any of the adjoining rows that begin at `rows`.
template <int kLanes, class T>
int64_t PacksPerRow(const T* rows, int64_t length) {
  const int64_t step = std::gcd(length, kLanes);
  const int64_t longest_lead = LeadOf<kLanes>(rows) % step + kLanes - step;
  return CeilDiv(longest_lead + length, kLanes);
}

// Stores those lanes that fall in the row, from column `first` on.
template <class T, int kLanes, class Index>
__device__ void StoreInRow(const Pack<T, kLanes>& pack, T* row, Index first, Index length) {
  if (kLanes > 1 && first >= 0 && first + kLanes <= length && LeadOf<kLanes>(row + first) == 0) {
    return Store(pack, row + first);
  }
  for (int lane = 0; lane < kLanes; ++lane) {
    if (first + lane >= 0 && first + lane < length) row[first + lane] = pack[lane];
  }
}

}  // namespace pten::gpu
