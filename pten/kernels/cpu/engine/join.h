#pragma once

#include "pten/backends/cpu/cpu_context.h"
#include "pten/kernels/join_plan.h"

namespace pten::cpu {

// Writes the bands of `plan` that are not irregular.
void Join(const CPUContext& ctx, const JoinPlan& plan, const DenseTensor& out);

}  // namespace pten::cpu
