// Greedy suppression in memory that is linear in the boxes.
#pragma once

#include "pten/backends/gpu/gpu_context.h"
#include "pten/kernels/funcs/suppression.h"
#include "pten/kernels/nms.h"

namespace pten::gpu {

// `boxes` is on the device. It waits for the verdicts.
template <class Overlap>
Verdicts Suppress(const GPUContext& ctx, const funcs::Suppression<Overlap>& rule,
                  const typename Overlap::T* boxes, const BoxQueues& queued);

}  // namespace pten::gpu
