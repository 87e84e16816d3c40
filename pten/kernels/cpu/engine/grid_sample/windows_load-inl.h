// Filling a vector from scattered offsets, with plain loads: hardware gathers are slower.
// The scalar target lacks the Highway operations that are called without `hn::`.
#if defined(PTEN_WINDOWS_LOAD_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef PTEN_WINDOWS_LOAD_INL_H
#undef PTEN_WINDOWS_LOAD_INL_H
#else
#define PTEN_WINDOWS_LOAD_INL_H
#endif

#include <type_traits>

#include "pten/core/float16.h"
#include "pten/kernels/cpu/engine/bytes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pten::cpu::HWY_NAMESPACE {

// Runs of kRun elements, from every kStep'th of `offsets`.
template <size_t kRun, size_t kStep, class D, class Element>
HWY_INLINE hn::Vec<D> JoinRuns(D d, const Element* base, const int32_t* offsets) {
  if constexpr (hn::MaxLanes(d) == kRun) {
    return hn::LoadU(d, reinterpret_cast<const hn::TFromD<D>*>(base + *offsets));
  } else {
    const hn::Half<D> half;
    const int32_t* upper = offsets + hn::MaxLanes(half) / kRun * kStep;
    return Combine(d, JoinRuns<kRun, kStep>(half, base, upper),
                   JoinRuns<kRun, kStep>(half, base, offsets));
  }
}

// The same, with halves widened.
template <size_t kRun, size_t kStep = 1, class D, class Element>
HWY_INLINE hn::Vec<D> LoadRuns(D d, const Element* base, const int32_t* offsets) {
  if constexpr (!kIsHalf<Element>) {
    return JoinRuns<kRun, kStep>(d, base, offsets);
  } else {
    const auto bits = JoinRuns<kRun, kStep>(hn::Rebind<uint16_t, D>(), base, offsets);
    if constexpr (std::is_same_v<Element, float16>) {
      return hn::PromoteTo(d, hn::BitCast(hn::Rebind<hwy::float16_t, D>(), bits));
    } else {
      return hn::BitCast(d, hn::ShiftLeft<16>(hn::PromoteTo(hn::RebindToUnsigned<D>(), bits)));
    }
  }
}

// Out of line, because a window needs up to 16 of these, each of up to 16 loads.
template <class D, class Element>
HWY_NOINLINE hn::Vec<D> LoadScattered(D d, const Element* base, const int32_t* offsets) {
  return LoadRuns<1>(d, base, offsets);
}

// Lane i of `pixels[k]` becomes `base[offsets[i] + k]`, for one load an offset.
template <class D, class Element>
HWY_INLINE void LoadRows(D d, const Element* base, const int32_t* offsets,
                         hn::Vec<D> (&pixels)[2]) {
  const auto even = LoadRuns<2, 2>(d, base, offsets);
  const auto odd = LoadRuns<2, 2>(d, base, offsets + 1);
  pixels[0] = hn::OddEven(hn::DupEven(odd), even);
  pixels[1] = hn::OddEven(odd, DupOdd(even));
}

template <class D, class Element>
HWY_INLINE void LoadRows(D d, const Element* base, const int32_t* offsets,
                         hn::Vec<D> (&pixels)[4]) {
  hn::Vec<D> rows[4];
  for (size_t k = 0; k < 4; ++k) rows[k] = LoadRuns<4>(d, base, offsets + k * hn::MaxLanes(d) / 4);
  const hn::Vec<D> even[] = {ConcatEven(d, rows[1], rows[0]), ConcatEven(d, rows[3], rows[2])};
  const hn::Vec<D> odd[] = {ConcatOdd(d, rows[1], rows[0]), ConcatOdd(d, rows[3], rows[2])};
  pixels[0] = ConcatEven(d, even[1], even[0]);
  pixels[1] = ConcatEven(d, odd[1], odd[0]);
  pixels[2] = ConcatOdd(d, even[1], even[0]);
  pixels[3] = ConcatOdd(d, odd[1], odd[0]);
}

}  // namespace pten::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
