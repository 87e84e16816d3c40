// Two vectors at a time, for loops that treat all lanes alike. Since bfloat16 is the top half of a
// float32, its even and its odd elements can then be widened where they lie, without a shuffle.
#if defined(PTEN_FLOAT_PAIRS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef PTEN_FLOAT_PAIRS_INL_H
#undef PTEN_FLOAT_PAIRS_INL_H
#else
#define PTEN_FLOAT_PAIRS_INL_H
#endif

#include "pten/kernels/cpu/engine/bytes-inl.h"
#include "pten/kernels/cpu/engine/float_lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pten::cpu::HWY_NAMESPACE {

template <class D>
struct VectorPair {
  hn::Vec<D> first;
  hn::Vec<D> second;
};

template <class T>
inline constexpr bool kWidensInPlace = kHasVectors&& std::is_same_v<T, bfloat16>;

template <class D, class T>
HWY_INLINE VectorPair<D> LoadTwoInAnyOrder(D d, const T* from) {
  if constexpr (kWidensInPlace<T>) {
    const hn::RebindToUnsigned<D> words;
    const auto bits = hn::BitCast(words, hn::LoadU(hn::Repartition<uint16_t, D>(), &from->x));
    return {hn::BitCast(d, hn::ShiftLeft<16>(bits)),
            hn::BitCast(d, hn::And(bits, hn::Set(words, 0xffff0000)))};
  } else {
    return {LoadWidened(d, from), LoadWidened(d, from + hn::Lanes(d))};
  }
}

// A NaN must have been loaded or made by arithmetic. One with other low bits may round to a number.
template <class D, class T>
HWY_INLINE void StoreTwoAsLoaded(VectorPair<D> pair, D d, T* to) {
  if constexpr (kWidensInPlace<T>) {
    const hn::RebindToUnsigned<D> words;
    const hn::Repartition<uint16_t, D> halves;
    const auto even = hn::ShiftRight<16>(RoundTopHalf(words, hn::BitCast(words, pair.first)));
    const auto odd = RoundTopHalf(words, hn::BitCast(words, pair.second));
    hn::StoreU(hn::OddEven(hn::BitCast(halves, odd), hn::BitCast(halves, even)), halves, &to->x);
  } else {
    StoreNarrowed(pair.first, d, to);
    StoreNarrowed(pair.second, d, to + hn::Lanes(d));
  }
}

// The same past the cache, to an aligned address. The compiler keeps `elements` in registers, as
// the pieces are those that were stored.
template <class D, class T>
HWY_INLINE void StreamTwoAsLoaded(VectorPair<D> pair, D d, T* to) {
  constexpr size_t kCount = 2 * hn::MaxLanes(D());
  constexpr size_t kPiece = kWidensInPlace<T> ? kCount : kCount / 2;
  if constexpr (kHasVectors && kPiece * sizeof(T) >= 16) {
    const hn::CappedTag<uint8_t, kPiece * sizeof(T)> bytes;
    T elements[kCount];
    StoreTwoAsLoaded(pair, d, elements);
    for (size_t i = 0; i < kCount; i += kPiece) {
      hn::Stream(hn::LoadU(bytes, reinterpret_cast<const uint8_t*>(elements + i)), bytes,
                 reinterpret_cast<uint8_t*>(to + i));
    }
  } else {
    StoreTwoAsLoaded(pair, d, to);
  }
}

// Stores two vectors of adjacent elements. The halves of the words are sorted first, so that
// one vector's arithmetic rounds them all.
template <class D, class T>
HWY_INLINE void StoreTwoInOrder(VectorPair<D> pair, D d, T* to) {
#if HWY_TARGET != HWY_SCALAR
  if constexpr (kWidensInPlace<T>) {
    const hn::Repartition<uint16_t, D> halves;
    const auto first = hn::BitCast(halves, pair.first);
    const auto second = hn::BitCast(halves, pair.second);
    const auto top = hn::ConcatOdd(halves, second, first);
    const auto rest = hn::OrAnd(hn::ConcatEven(halves, second, first), top, hn::Set(halves, 1));
    const auto rounds_up = hn::Gt(rest, hn::Set(halves, 0x8000));
    hn::StoreU(hn::IfThenElse(rounds_up, hn::Add(top, hn::Set(halves, 1)), top), halves, &to->x);
    return;
  }
#endif
  StoreNarrowed(pair.first, d, to);
  StoreNarrowed(pair.second, d, to + hn::Lanes(d));
}

}  // namespace pten::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
