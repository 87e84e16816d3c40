// Covers a run with blocks of one length, so that a loop needs no tail. All but the first and the
// last are aligned in the output, since a store that straddles two cache lines costs as much as
// two. Those at the ends overlap their neighbours, so a block must be safe to do twice.
#if defined(PTEN_BLOCKS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef PTEN_BLOCKS_INL_H
#undef PTEN_BLOCKS_INL_H
#else
#define PTEN_BLOCKS_INL_H
#endif

#include "pten/kernels/cpu/engine/bytes-inl.h"
#include "pten/kernels/cpu/engine/prefetch.h"

HWY_BEFORE_NAMESPACE();
namespace pten::cpu::HWY_NAMESPACE {

// Where the second of the blocks of kBlock elements begins. Aligning it may cost a further block,
// which a short run does not repay.
template <int64_t kSize, int64_t kBlock>
HWY_INLINE int64_t SecondBlock(const std::byte* out, int64_t count) {
  constexpr auto kAlignment =
      static_cast<uintptr_t>(std::min(kCacheLine, kBlock * kSize & -(kBlock * kSize)));
  // An element may be a pixel of three parts. 43 is the inverse of 3 modulo a cache line.
  constexpr uintptr_t kPart = kSize % 3 == 0 ? kSize / 3 : kSize;
  constexpr uintptr_t kInverse = kSize % 3 == 0 ? 43 : 1;
  const uintptr_t parts = reinterpret_cast<uintptr_t>(out) / kPart;
  const auto skew = static_cast<int64_t>(parts * kInverse % (kAlignment / kPart));
  return count > 3 * kBlock ? kBlock - skew : kBlock;
}

// Calls `block(first element)`. `out` has `count` elements of kSize bytes, at least kBlock.
template <int64_t kSize, int64_t kBlock, class Block>
HWY_INLINE void ForEachBlock(const std::byte* out, int64_t count, const Block& block) {
  const int64_t last = count - kBlock;
  block(0);
#pragma GCC unroll 2
  for (int64_t i = SecondBlock<kSize, kBlock>(out, count); i < last; i += kBlock) block(i);
  block(last);
}

}  // namespace pten::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
