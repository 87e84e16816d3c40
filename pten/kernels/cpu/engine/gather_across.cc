#include "pten/kernels/cpu/engine/gather_across.h"

#define HWY_TARGET_INCLUDE "pten/kernels/cpu/engine/gather_across-inl.h"
#include "pten/backends/cpu/simd.h"
#include HWY_TARGET_INCLUDE

namespace pten::cpu {

GatherAcross GatherAcrossFor(SimdTarget target, int64_t element_size) {
  if (element_size == 1) return PT_FOR_TARGET(target, GatherEntries<1>);
  if (element_size == 2) return PT_FOR_TARGET(target, GatherEntries<2>);
  if (element_size == 4) return PT_FOR_TARGET(target, GatherEntries<4>);
  if (element_size == 8) return PT_FOR_TARGET(target, GatherEntries<8>);
  return nullptr;
}

}  // namespace pten::cpu
