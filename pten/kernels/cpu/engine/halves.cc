#include "pten/kernels/cpu/engine/halves.h"

#define HWY_TARGET_INCLUDE "pten/kernels/cpu/engine/halves-inl.h"
#include "pten/backends/cpu/simd.h"
#include HWY_TARGET_INCLUDE

namespace pten::cpu {

HalfCodec HalfCodecFor(SimdTarget target, DataType dtype) {
  if (dtype == DataType::FLOAT16) {
    return {PT_FOR_TARGET(target, Widen<float16>), PT_FOR_TARGET(target, Narrow<float16>)};
  }
  if (dtype == DataType::BFLOAT16) {
    return {PT_FOR_TARGET(target, Widen<bfloat16>), PT_FOR_TARGET(target, Narrow<bfloat16>)};
  }
  return {};
}

}  // namespace pten::cpu
