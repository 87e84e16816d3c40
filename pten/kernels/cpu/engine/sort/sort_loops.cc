#include "pten/kernels/cpu/engine/sort/sort_loops.h"

#define HWY_TARGET_INCLUDE "pten/kernels/cpu/engine/sort/sort_loops-inl.h"
#include "pten/backends/cpu/simd.h"
#include HWY_TARGET_INCLUDE

namespace pten::cpu {

template <class Key>
KeyLoops<Key> KeyLoopsFor(SimdTarget target, int64_t element_size) {
  return PT_FOR_TARGET(target, KeyLoopsOfSize<Key>)(element_size);
}

template <class Key>
OrderLoops<Key> OrderLoopsFor(SimdTarget target, bool gives_indices) {
  return PT_FOR_TARGET(target, OrderLoopsGiving<Key>)(gives_indices);
}

template KeyLoops<int32_t> KeyLoopsFor(SimdTarget, int64_t);
template KeyLoops<int64_t> KeyLoopsFor(SimdTarget, int64_t);
template OrderLoops<int32_t> OrderLoopsFor(SimdTarget, bool);
template OrderLoops<int64_t> OrderLoopsFor(SimdTarget, bool);

}  // namespace pten::cpu
