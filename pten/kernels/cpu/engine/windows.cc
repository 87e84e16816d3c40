#include "pten/kernels/cpu/engine/windows.h"

#include <cstdlib>

#define HWY_TARGET_INCLUDE "pten/kernels/cpu/engine/windows-inl.h"
#include "pten/backends/cpu/simd.h"
#include HWY_TARGET_INCLUDE

namespace pten::cpu {
namespace {

// Float32 has every half pixel of two such axes, which is the period of the reflections.
constexpr int64_t kLongestAxis = 1 << 22;

template <class T>
bool FitsWindows(std::span<const funcs::GridAxis<T>> axes) {
  int64_t reach = 0;
  for (const funcs::GridAxis<T>& axis : axes) {
    if (axis.size == 0 || axis.size > kLongestAxis) return false;
    reach += (axis.size - 1) * std::abs(axis.stride);
  }
  return reach <= INT32_MAX;
}

}  // namespace

template <class Element>
WindowLoops<Element> WindowLoopsFor(SimdTarget target,
                                    std::span<const funcs::GridAxis<ComputeType<Element>>> axes,
                                    int64_t channels, int64_t channel_stride) {
  if (!FitsWindows(axes)) return {};
  return PT_FOR_TARGET(target, PickLoops<Element>)(axes, channel_stride == 1 ? channels : 1);
}

#define PT_INSTANTIATE(Element)                 \
  template WindowLoops<Element> WindowLoopsFor( \
      SimdTarget, std::span<const funcs::GridAxis<ComputeType<Element>>>, int64_t, int64_t)
PT_INSTANTIATE(float16);
PT_INSTANTIATE(bfloat16);
PT_INSTANTIATE(float);
PT_INSTANTIATE(double);
#undef PT_INSTANTIATE

}  // namespace pten::cpu
