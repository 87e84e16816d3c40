// A bitonic sorting network in registers. It is not stable, so it serves only bare keys.
#if defined(PTEN_SORT_NETWORK_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef PTEN_SORT_NETWORK_INL_H
#undef PTEN_SORT_NETWORK_INL_H
#else
#define PTEN_SORT_NETWORK_INL_H
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>

HWY_BEFORE_NAMESPACE();
namespace pten::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

// Place `i` is lane `i / kVectors` of vector `i % kVectors`. Most steps compare near places, and
// then need no shuffle.
template <class Key, size_t kVectors>
class Network {
 public:
  // For keys that reach into the second half of the vectors. It reads up to a vector past them, and
  // writes fewer than `kVectors` results too many.
  static void Sort(const Key* keys, int64_t count, Key* HWY_RESTRICT results) {
    const D d;
    const auto size = static_cast<size_t>(count);
    const Vec sizes = hn::Set(d, static_cast<Key>(count));
    const Vec padding = hn::Set(d, std::numeric_limits<Key>::max());
    Vec vectors[kVectors];
#pragma GCC unroll 16
    for (size_t v = 0; v < kVectors; ++v) {
      const size_t first = v * kLanes;
      vectors[v] = v < kVectors / 2
                       ? hn::LoadU(d, keys + first)
                       : hn::IfThenElse(hn::Lt(hn::Iota(d, static_cast<Key>(first)), sizes),
                                        hn::LoadU(d, keys + std::min(first, size)), padding);
    }
    SortSpans<kVectors * kLanes>(vectors);

    Key sorted[kVectors][kLanes];
#pragma GCC unroll 16
    for (size_t v = 0; v < kVectors; ++v) hn::StoreU(vectors[v], d, sorted[v]);
    for (size_t lane = 0; lane < kLanes && lane * kVectors < size; ++lane) {
#pragma GCC unroll 16
      for (size_t v = 0; v < kVectors; ++v) results[lane * kVectors + v] = sorted[v][lane];
    }
  }

 private:
  using D = hn::ScalableTag<Key>;
  using Vec = hn::Vec<D>;

  static constexpr size_t kLanes = hn::MaxLanes(D());

  // Whether Min and Max are as cheap as a comparison.
  static constexpr bool kHasMinimum = sizeof(Key) == 4 || kLanes == 1 || HWY_TARGET == HWY_AVX3;

  // Lane `i` comes from lane `i ^ kFlipped`, which is 0, one bit or all the bits below one.
  template <size_t kFlipped>
  static HWY_INLINE Vec Swapped(Vec lanes) {
    if constexpr (kFlipped == 0) {
      return lanes;
    } else if constexpr (kFlipped == kLanes - 1) {
      return hn::Reverse(D(), lanes);
    } else if constexpr (kFlipped == 1) {
      return hn::Reverse2(D(), lanes);
    } else if constexpr (kFlipped == 3) {
      return hn::Reverse4(D(), lanes);
    } else if constexpr (kFlipped == 7) {
      return hn::Reverse8(D(), lanes);
    } else {
      return Swapped<2 * kFlipped - 1>(Swapped<kFlipped - 1>(lanes));
    }
  }

  // Three cheap steps are faster than two blends.
  static HWY_INLINE void Trade(hn::Mask<D> where, Vec* a, Vec* b) {
    const Vec difference = hn::IfThenElseZero(where, hn::Xor(*a, *b));
    *a = hn::Xor(*a, difference);
    *b = hn::Xor(*b, difference);
  }

  // Puts the keys at each two places `i` and `i ^ kFlipped` in order.
  template <size_t kFlipped>
  static HWY_INLINE void Exchange(Vec* vectors) {
    constexpr size_t kAcross = kFlipped / kVectors;
#pragma GCC unroll 16
    for (size_t v = 0; v < kVectors; ++v) {
      const size_t other = v ^ (kFlipped % kVectors);
      if (other < v) continue;
      Vec own = vectors[v];
      Vec partner = Swapped<kAcross>(vectors[other]);
      if constexpr (kAcross > 0) {
        const auto is_later =
            hn::TestBit(hn::Iota(D(), 0), hn::Set(D(), static_cast<Key>(std::bit_floor(kAcross))));
        Trade(hn::Xor(hn::Lt(partner, own), is_later), &own, &partner);
      } else if constexpr (kHasMinimum) {
        partner = hn::Max(own, partner);
        own = hn::Min(own, vectors[other]);
      } else {
        Trade(hn::Lt(partner, own), &own, &partner);
      }
      vectors[other] = Swapped<kAcross>(partner);
      vectors[v] = own;
    }
  }

  // Sorts each `kSpan` places, whose keys are bitonic.
  template <size_t kSpan>
  static HWY_INLINE void MergeSpans(Vec* vectors) {
    if constexpr (kSpan > 1) {
      Exchange<kSpan / 2>(vectors);
      MergeSpans<kSpan / 2>(vectors);
    }
  }

  template <size_t kSpan>
  static HWY_INLINE void SortSpans(Vec* vectors) {
    if constexpr (kSpan > 1) {
      SortSpans<kSpan / 2>(vectors);
      Exchange<kSpan - 1>(vectors);
      MergeSpans<kSpan / 2>(vectors);
    }
  }
};

}  // namespace pten::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
