// Merging sorted runs, with an equal share of the result for each thread.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>

#include "pten/kernels/gpu/engine/launch.h"

namespace pten::gpu {

// No two of a line are equal, so any sort of them is stable.
template <class Key>
struct alignas(2 * sizeof(Key)) SortEntry {
  // It comes after all others.
  __device__ static SortEntry Padding() {
    return {std::numeric_limits<Key>::max(), std::numeric_limits<Key>::max()};
  }

  __device__ bool operator<(const SortEntry& other) const {
    return key < other.key || (key == other.key && index < other.index);
  }

  Key key;
  Key index;
};

inline constexpr int kThreadEntries = 8;
inline constexpr int kTileEntries = kThreadEntries * kBlockThreads;

// A block's entries. A gap after each thread's share spreads the shares over the banks.
template <class Entry>
struct SortTile {
  __device__ Entry& operator[](int i) { return slots[i + i / kThreadEntries]; }
  __device__ const Entry& operator[](int i) const { return slots[i + i / kThreadEntries]; }

  Entry slots[kTileEntries + kBlockThreads];
};

// Two sorted runs in one list.
template <class Index>
struct RunPair {
  // How many of the lowest `count` entries of both are in the first.
  template <class List>
  __device__ Index Split(const List& list, Index count) const {
    Index low = std::max<Index>(count - second_size, 0);
    Index high = std::min(count, first_size);
    while (low < high) {
      const Index middle = low + (high - low) / 2;
      if (list[second + count - 1 - middle] < list[first + middle]) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return low;
  }

  Index first;
  Index first_size;
  Index second;
  Index second_size;
};

// The entries that one thread holds in registers.
template <class Entry>
class ThreadEntries {
 public:
  __device__ void Load(const SortTile<Entry>& tile) {
    for (int k = 0; k < kThreadEntries; ++k) entries_[k] = tile[First() + k];
  }

  __device__ void Store(SortTile<Entry>& tile) const {
    for (int k = 0; k < kThreadEntries; ++k) tile[First() + k] = entries_[k];
  }

  // By odd-even transposition, whose indices are constants once it is unrolled.
  __device__ void Sort() {
#pragma unroll
    for (int round = 0; round < kThreadEntries; ++round) {
#pragma unroll
      for (int k = round % 2; k + 1 < kThreadEntries; k += 2) {
        const Entry left = entries_[k];
        const Entry right = entries_[k + 1];
        entries_[k] = right < left ? right : left;
        entries_[k + 1] = right < left ? left : right;
      }
    }
  }

  // Takes the entries that follow the lowest `skipped` of both runs, and padding past their end.
  __device__ void Merge(const SortTile<Entry>& tile, const RunPair<int>& runs, int skipped) {
    skipped = std::min(skipped, runs.first_size + runs.second_size);
    int i = runs.Split(tile, skipped);
    int j = skipped - i;
    const auto at = [&](int start, int index, int size) {
      return index < size ? tile[start + index] : Entry::Padding();
    };
    Entry left = at(runs.first, i, runs.first_size);
    Entry right = at(runs.second, j, runs.second_size);
#pragma unroll
    for (Entry& entry : entries_) {
      if (right < left) {
        entry = right;
        right = at(runs.second, ++j, runs.second_size);
      } else {
        entry = left;
        left = at(runs.first, ++i, runs.first_size);
      }
    }
  }

  // Where its share of a tile begins.
  __device__ static int First() { return static_cast<int>(threadIdx.x) * kThreadEntries; }

 private:
  Entry entries_[kThreadEntries];
};

}  // namespace pten::gpu
