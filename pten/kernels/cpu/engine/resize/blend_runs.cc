#include "pten/kernels/cpu/engine/resize/blend_runs.h"

#define HWY_TARGET_INCLUDE "pten/kernels/cpu/engine/resize/blend_runs-inl.h"
#include "pten/backends/cpu/simd.h"
#include HWY_TARGET_INCLUDE

namespace pten::cpu {

template <class T>
BlendRuns<T> BlendRunsFor(SimdTarget target, DataType from, DataType to, bool may_stream) {
  return PT_FOR_TARGET(target, RunLoopFor<T>)(from, to, may_stream);
}

template BlendRuns<float> BlendRunsFor(SimdTarget, DataType, DataType, bool);
template BlendRuns<double> BlendRunsFor(SimdTarget, DataType, DataType, bool);

}  // namespace pten::cpu
