// The vector loops of sorting. `Key` is int32_t or int64_t, and holds an index too.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <numeric>

#include "pten/backends/cpu/simd_target.h"
#include "pten/kernels/funcs/sort_key.h"

namespace pten::cpu {

// The keys from `low` to `high`, both included.
template <class Key>
struct Band {
  Key low = std::numeric_limits<Key>::min();
  Key high = std::numeric_limits<Key>::max();
};

// Keys, each with the index that it came from. These arrays, and those of results, have kMaxLanes
// of slack at both ends.
template <class Key>
struct Entries {
  Entries operator+(int64_t count) const { return {keys + count, indices + count}; }

  Key* keys;
  Key* indices;
};

// How many times to split `count` keys by their samples, before suspecting that they are hostile.
inline int PatienceFor(int64_t count) {
  return 2 * static_cast<int>(std::bit_width(static_cast<uint64_t>(count)));
}

// A key that cuts `band` into two smaller ones, [low, pivot] and (pivot, high]: near the median of
// `keys`, of which there are 8 or more. Once patience has run out it halves the band instead, which
// can happen only once for each bit of a key.
template <class Key>
[[gnu::always_inline]] inline Key PivotOf(const Key* keys, int64_t count, Band<Key> band,
                                          int patience) {
  if (patience <= 0) return std::midpoint(band.low, band.high);
  const auto median = [](Key a, Key b, Key c) {
    return a ^ b ^ c ^ std::min({a, b, c}) ^ std::max({a, b, c});  // It compiles to no branch.
  };
  const int64_t step = (count - 1) >> 3;
  const auto third = [&](int64_t i) {
    return median(keys[i * step], keys[(i + 3) * step], keys[(i + 6) * step]);
  };
  return std::min<Key>(median(third(0), third(1), third(2)), band.high - 1);
}

// Those that read or write elements, which are `stride` bytes apart.
template <class Key>
struct KeyLoops {
  void (*load)(funcs::SortKey<Key> order, const std::byte* from, int64_t stride, int64_t count,
               Key* keys);
  void (*store)(funcs::SortKey<Key> order, const Key* keys, int64_t count, std::byte* to,
                int64_t stride);

  // Whether `store` would give back the very bits. It cannot for -0, nor for NaN.
  bool (*are_recoverable)(funcs::SortKey<Key> order, const std::byte* from, int64_t stride,
                          int64_t count);
};

// Those that order entries. They are stable. The results are indices, or else the keys themselves,
// and then no index is read or written.
template <class Key>
struct OrderLoops {
  // Sorts no more than `few` entries.
  void (*sort_few)(Entries<Key> entries, int64_t count, Key* results);
  int64_t few;

  // Sorts `entries`, which lie in `band`, far enough to give results [first, last). It may write
  // the others too, and spoils both `entries` and `spare`.
  void (*sort)(Entries<Key> entries, Entries<Key> spare, int64_t count, Band<Key> band,
               int64_t first, int64_t last, Key* results);

  // Copies the keys that lie in `band` to `to`, with indices that count from `first_index`. Returns
  // their number, and adds that of the lower keys to `below`.
  int64_t (*collect)(const Key* keys, int64_t count, Key first_index, Band<Key> band,
                     Entries<Key> to, int64_t* below);

  // Lowers `minima[i % groups]` to `keys[i]`, but for a last, partial vector. `groups` is a
  // multiple of kMaxLanes.
  void (*lower)(const Key* keys, int64_t count, Key* minima, int64_t groups);

  // It stops at the first key that is lower than the one before.
  bool (*are_in_order)(const Key* keys, int64_t count);
};

template <class Key>
KeyLoops<Key> KeyLoopsFor(SimdTarget target, int64_t element_size);

template <class Key>
OrderLoops<Key> OrderLoopsFor(SimdTarget target, bool gives_indices);

}  // namespace pten::cpu
