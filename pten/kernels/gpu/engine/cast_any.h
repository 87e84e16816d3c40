#pragma once

#include "pten/core/data_type.h"
#include "pten/kernels/gpu/engine/walk/walk.h"

namespace pten::gpu {

// Casts one piece between any two dtypes. One kernel serves all pairs, and asks as it runs.
void CastAny(const GPUContext& ctx, const Walk& piece, DataType from, DataType to);

}  // namespace pten::gpu
