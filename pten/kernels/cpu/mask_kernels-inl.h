// From a mask to a bit for each element, and from bits to positions.
#include <hwy/highway.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>

#include "pten/kernels/cpu/engine/bytes-inl.h"
#include "pten/kernels/cpu/engine/set_bits.h"

HWY_BEFORE_NAMESPACE();
namespace pten::cpu::HWY_NAMESPACE {

// Of up to 64 bytes.
HWY_INLINE uint64_t WordOf(const uint8_t* mask, int64_t count) {
  uint64_t word = 0;
  if (kHasVectors && count == 64) {
    const hn::CappedTag<uint8_t, 64> d;
    for (size_t i = 0; i < 64; i += hn::Lanes(d)) {
      uint64_t zeros = 0;
      hn::StoreMaskBits(d, hn::Eq(hn::LoadU(d, mask + i), hn::Zero(d)),
                        reinterpret_cast<uint8_t*>(&zeros));
      word |= zeros << i;
    }
    return ~word;
  }
  for (int64_t i = 0; i < count; ++i) word |= uint64_t{mask[i] != 0} << i;
  return word;
}

// Returns how many are set.
inline int64_t PackBits(const uint8_t* mask, int64_t count, uint64_t* words) {
  int64_t total = 0;
  for (int64_t i = 0; i < count; i += 64) {
    total += std::popcount(*words++ = WordOf(mask + i, std::min<int64_t>(count - i, 64)));
  }
  return total;
}

// It may write 8 more positions than there are.
inline void ListBits(const uint64_t* words, int64_t count, int32_t* positions) {
  // With more bits than this, a table is faster than a loop whose end cannot be foreseen.
  constexpr int kFew = 8;
  const hn::CappedTag<int32_t, 8> d;
  for (int32_t first = 0; first < count * 64; first += 64) {
    uint64_t word = *words++;
    if (!kHasVectors || std::popcount(word) <= kFew) {
      for (; word != 0; word &= word - 1) *positions++ = first + std::countr_zero(word);
      continue;
    }
    auto offset = hn::Set(d, first);
#pragma GCC unroll 8
    for (int shift = 0; shift < 64; shift += 8) {
      const auto byte = static_cast<uint8_t>(word >> shift);
      for (size_t i = 0; i < 8; i += hn::Lanes(d)) {
        hn::StoreU(hn::Add(offset, hn::LoadU(d, kSetBits[byte].data() + i)), d, positions + i);
      }
      positions += std::popcount(byte);
      offset = hn::Add(offset, hn::Set(d, 8));
    }
  }
}

}  // namespace pten::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
