// Both passes at once, for pixels of many channels. A row of such a box is too long to wait in the
// L1 cache for the second pass, so it is cheaper to sum a column again for each bin that shares it.
// The sums are those of the two passes, in the same order.
#pragma once

#include <cstdint>

#include "pten/backends/cpu/simd_target.h"
#include "pten/core/data_type.h"
#include "pten/kernels/cpu/engine/roi_align/roi_plan.h"

namespace pten::cpu {

inline constexpr int64_t kManyChannels = 8 * kMaxLanes;

// `plan` has one span, and `pixels` begin at its first column. The rows of `result` are bins. Both
// have adjacent `channels`, which are many. If it `streams`, each bin must be whole cache lines.
template <class T>
using BoxMean = void (*)(const BoxPlan<T>& plan, const Patch& pixels, int64_t channels,
                         const Patch& result, bool streams);

// Null where vectors are narrower than a cache line, as the extra sums then cost too much.
template <class T>
BoxMean<T> BoxMeanFor(SimdTarget target, DataType dtype);

}  // namespace pten::cpu
