#pragma once

#include "pten/backends/gpu/gpu_context.h"
#include "pten/kernels/join_plan.h"

namespace pten::gpu {

// Writes all of `out` in one launch, with zeros for the bands that are irregular.
void Join(const GPUContext& ctx, const JoinPlan& plan, const DenseTensor& out);

}  // namespace pten::gpu
