#include "pten/kernels/cpu/engine/grid_sample/windows.h"

#include <cstdlib>

#define HWY_TARGET_INCLUDE "pten/kernels/cpu/engine/grid_sample/windows-inl.h"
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

template <class Element, class T>
WindowLoops<T> WindowLoopsFor(SimdTarget target, std::span<const funcs::GridAxis<T>> axes,
                              int64_t packed_channels) {
  if (!FitsWindows(axes)) return {};
  return PT_FOR_TARGET(target, PickLoops<Element>)(axes, packed_channels);
}

template <class T>
using Axes = std::span<const funcs::GridAxis<T>>;
template WindowLoops<float> WindowLoopsFor<float16>(SimdTarget, Axes<float>, int64_t);
template WindowLoops<float> WindowLoopsFor<bfloat16>(SimdTarget, Axes<float>, int64_t);
template WindowLoops<float> WindowLoopsFor<float>(SimdTarget, Axes<float>, int64_t);
template WindowLoops<double> WindowLoopsFor<double>(SimdTarget, Axes<double>, int64_t);

}  // namespace pten::cpu
