#include "pten/kernels/cpu/engine/roi_align/transpose.h"

#define HWY_TARGET_INCLUDE "pten/kernels/cpu/engine/roi_align/transpose-inl.h"
#include "pten/backends/cpu/simd.h"
#include HWY_TARGET_INCLUDE

namespace pten::cpu {

Transposer TransposerFor(SimdTarget target, int64_t element_size) {
  if (element_size == 2) return PT_FOR_TARGET(target, TransposeWords<uint16_t>);
  if (element_size == 4) return PT_FOR_TARGET(target, TransposeWords<uint32_t>);
  return PT_FOR_TARGET(target, TransposeWords<uint64_t>);
}

}  // namespace pten::cpu
