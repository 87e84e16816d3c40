#include "pten/kernels/cpu/engine/overlaps.h"

#define HWY_TARGET_INCLUDE "pten/kernels/cpu/engine/overlaps-inl.h"
#include "pten/backends/cpu/simd.h"
#include HWY_TARGET_INCLUDE

namespace pten::cpu {

template <class T>
BoxLoops<T> BoxLoops<T>::For(SimdTarget target) {
  return {PT_FOR_TARGET(target, IouRow<T>), PT_FOR_TARGET(target, FindAbove<T>)};
}

template <class Overlap>
AnyAboveLoop<Overlap> AnyAboveFor(SimdTarget target) {
  return PT_FOR_TARGET(target, AnyAbove<Overlap>);
}

template struct BoxLoops<float>;
template struct BoxLoops<double>;
template AnyAboveLoop<funcs::PlainOverlap<float>> AnyAboveFor(SimdTarget);
template AnyAboveLoop<funcs::PlainOverlap<double>> AnyAboveFor(SimdTarget);
template AnyAboveLoop<funcs::PaddleOverlap<float>> AnyAboveFor(SimdTarget);
template AnyAboveLoop<funcs::PaddleOverlap<double>> AnyAboveFor(SimdTarget);

}  // namespace pten::cpu
