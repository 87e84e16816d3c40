// The inner loops of `box_iou` and of suppression. The compiler vectorises the very functions that
// the GPU calls.
#include <hwy/highway.h>

#include <bit>
#include <cstdint>

#include "pten/kernels/cpu/engine/overlaps.h"

HWY_BEFORE_NAMESPACE();
namespace pten::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
void IouRow(const funcs::Rect<T>& box, const IouStrip<T>& strip, int64_t count, T* out) {
  const funcs::Rect<T> own = box;
  for (int64_t i = 0; i < count; ++i) out[i] = funcs::Iou(own, strip[i]);
}

template <class Overlap, class T = typename Overlap::T>
bool AnyAbove(Overlap overlap, T threshold, const funcs::Rect<T>& box,
              std::span<const KeptChunk<T>> chunks) {
  const funcs::Rect<T> own = box;
  for (const KeptChunk<T>& chunk : chunks) {
    hwy::MakeSigned<T> any = 0;
#pragma GCC unroll 1
    for (int64_t i = 0; i < KeptChunk<T>::kSize; ++i)
      any |= overlap(own, chunk[i]) > threshold ? -1 : 0;
    if (any != 0) return true;
  }
  return false;
}

template <class T>
int FindAbove(const T* values, int count, T threshold, int* found) {
  const hn::ScalableTag<T> d;
  const auto lanes = static_cast<int>(hn::Lanes(d));
  int total = 0;
  int i = 0;
  for (; i + lanes <= count; i += lanes) {
    uint8_t mask[8] = {};
    hn::StoreMaskBits(d, hn::Gt(hn::LoadU(d, values + i), hn::Set(d, threshold)), mask);
    for (unsigned bits = mask[0] | mask[1] << 8U; bits != 0; bits &= bits - 1) {
      found[total++] = i + std::countr_zero(bits);
    }
  }
  for (; i < count; ++i) {
    if (values[i] > threshold) found[total++] = i;
  }
  return total;
}

}  // namespace pten::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
