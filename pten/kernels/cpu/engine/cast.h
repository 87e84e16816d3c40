// The loops of `cast`, for kernels that convert their input a block at a time.
#pragma once

#include "pten/backends/cpu/simd_target.h"
#include "pten/core/data_type.h"
#include "pten/kernels/cpu/engine/element_loop.h"

namespace pten::cpu {

struct CastLoop {
  ElementLoop loop = nullptr;
  const void* functor = nullptr;
};

// From the compute type of `from` to that of `to`. Nulls if the dtypes are equal.
CastLoop CastLoopFor(SimdTarget target, DataType from, DataType to);

}  // namespace pten::cpu
