#include "pten/kernels/cpu/engine/roi_align/box_mean.h"

#define HWY_TARGET_INCLUDE "pten/kernels/cpu/engine/roi_align/box_mean-inl.h"
#include "pten/backends/cpu/simd.h"
#include HWY_TARGET_INCLUDE

namespace pten::cpu {

template <class T>
BoxMean<T> BoxMeanFor(SimdTarget target, DataType dtype) {
  if constexpr (std::is_same_v<T, float>) {
    if (dtype == DataType::FLOAT16) return PT_FOR_TARGET(target, BoxMeanOf<float16>)();
    if (dtype == DataType::BFLOAT16) return PT_FOR_TARGET(target, BoxMeanOf<bfloat16>)();
  }
  return PT_FOR_TARGET(target, BoxMeanOf<T>)();
}

template BoxMean<float> BoxMeanFor<float>(SimdTarget, DataType);
template BoxMean<double> BoxMeanFor<double>(SimdTarget, DataType);

}  // namespace pten::cpu
