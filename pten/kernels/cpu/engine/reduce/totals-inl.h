// A register of running totals, for any functor and type.
#if defined(PTEN_TOTALS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef PTEN_TOTALS_INL_H
#undef PTEN_TOTALS_INL_H
#else
#define PTEN_TOTALS_INL_H
#endif

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

#include "pten/kernels/cpu/engine/bytes-inl.h"
#include "pten/kernels/cpu/engine/float_lanes-inl.h"
#include "pten/kernels/funcs/reduce.h"

HWY_BEFORE_NAMESPACE();
namespace pten::cpu::HWY_NAMESPACE {

// A bool is read and written as a byte, of which any non-zero value is true.
template <class T>
using Stored = std::conditional_t<std::is_same_v<T, bool>, uint8_t, T>;

// Halves as float32, and bool or int32 as 64-bit integers.
template <class D, class Term>
HWY_INLINE hn::Vec<D> LoadPromoted(D d, const Term* terms) {
  if constexpr (kIsHalf<Term>) {
    return LoadWidened(d, terms);
  } else if constexpr (std::is_same_v<Term, bool>) {
    const hn::Rebind<uint8_t, D> bytes;
    const auto flags = hn::LoadU(bytes, reinterpret_cast<const uint8_t*>(terms));
    const auto words = hn::PromoteTo(hn::Rebind<uint32_t, D>(), hn::Min(flags, hn::Set(bytes, 1)));
    return hn::PromoteTo(d, words);
  } else {
    const auto words = hn::LoadU(hn::Rebind<Term, D>(), terms);
    return hn::BitCast(d, hn::PromoteTo(hn::RebindToSigned<D>(), words));
  }
}

// kBytes of totals in one register. The compiler vectorises the functor over its lanes, whatever
// their type, but would keep a plain array of them in memory.
template <class Functor, class T, int64_t kBytes>
struct Totals {
  using Lane = Stored<T>;
  using Word = hwy::UnsignedFromSize<std::min<size_t>(sizeof(T), 8)>;
  using Bits [[gnu::vector_size(kBytes)]] = Word;
  static constexpr int64_t kLanes = kBytes / int64_t{sizeof(T)};

  static HWY_INLINE Totals Load(const void* from) {
    Totals totals;
    std::memcpy(&totals.bits, from, kBytes);
    return totals;
  }
  HWY_INLINE void Store(void* to) const { std::memcpy(to, &bits, kBytes); }

  // kLanes terms, each cast to `T`.
  template <class Term>
  static HWY_INLINE Totals Widen(const Term* terms) {
    if constexpr (std::is_same_v<Term, T>) {
      return Load(terms);
    } else {
      const auto lanes = LoadPromoted(hn::CappedTag<T, static_cast<size_t>(kLanes)>(), terms);
      return Load(&lanes);
    }
  }

  // `to` is aligned to the vector.
  HWY_INLINE void Stream(std::byte* to) const {
    if constexpr (kHasVectors && kBytes == kVectorBytes) {
      const hn::ScalableTag<uint8_t> d;
      hn::Stream(hn::LoadU(d, reinterpret_cast<const uint8_t*>(&bits)), d, As<uint8_t>(to));
    } else {
      Store(to);
    }
  }

  static HWY_INLINE Totals Identity() {
    Lane lanes[kLanes];
#pragma GCC unroll 64
    for (Lane& lane : lanes) lane = Functor::template Identity<T>();
    return Load(lanes);
  }

  HWY_INLINE void Join(Totals other) {
    if constexpr (funcs::kFlips<Functor> && std::is_floating_point_v<T> && kBytes < 16) {
      // In less than a vector, the compiler would make branches of the comparisons.
      auto whole = Repeated(std::make_index_sequence<16 / sizeof(T)>());
      whole.Join(other.Repeated(std::make_index_sequence<16 / sizeof(T)>()));
      *this = Load(&whole);
      return;
    }
    Lane mine[kLanes];
    Lane others[kLanes];
    Store(mine);
    other.Store(others);
#pragma omp simd
    for (int64_t i = 0; i < kLanes; ++i) {
      mine[i] = Functor()(static_cast<T>(mine[i]), static_cast<T>(others[i]));
    }
    *this = Load(mine);
  }

  HWY_INLINE Totals Flipped(uint64_t flip) const {
    return funcs::kFlips<Functor> ? Totals{bits ^ static_cast<Word>(flip)} : *this;
  }

  // The identity in each lane where `mask` is clear.
  HWY_INLINE Totals Where(Totals mask) const {
    return {(bits & mask.bits) | (Identity().bits & ~mask.bits)};
  }

  // Joins the halves until one lane is left.
  HWY_INLINE void StoreTotal(std::byte* to) const {
    if constexpr (kLanes == 1) {
      Store(to);
    } else {
      using Half = Totals<Functor, T, kBytes / 2>;
      std::byte bytes[kBytes];
      Store(bytes);
      Half half = Half::Load(bytes);
      half.Join(Half::Load(bytes + kBytes / 2));
      half.StoreTotal(to);
    }
  }

  // A step of StoreTotal for many rows at once. The rows of this and then of `next`, with kWidth
  // lanes each, become rows of half that width.
  template <size_t kWidth>
  HWY_INLINE Totals Halved(Totals next) const {
    Totals low = Halves<kWidth / 2, 0>(next, std::make_index_sequence<kLanes>());
    low.Join(Halves<kWidth / 2, 1>(next, std::make_index_sequence<kLanes>()));
    return low;
  }

  template <size_t kHalf, size_t kWhich, size_t... kLane>
  HWY_INLINE Totals Halves(Totals next, std::index_sequence<kLane...> /*lanes*/) const {
    return {
        __builtin_shufflevector(bits, next.bits, (kLane + (kLane / kHalf + kWhich) * kHalf)...)};
  }

  template <size_t... kLane>
  HWY_INLINE Totals<Functor, T, 16> Repeated(std::index_sequence<kLane...> /*lanes*/) const {
    return {typename Totals<Functor, T, 16>::Bits{bits[kLane % kLanes]...}};
  }

  Bits bits;
  static_assert(sizeof(Bits) == kBytes);
};

}  // namespace pten::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
