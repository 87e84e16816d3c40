// Bulk conversion between the 16-bit floats and float32, with the same bits as one at a time.
#pragma once

#include <cstdint>

#include "pten/backends/cpu/simd_target.h"
#include "pten/core/data_type.h"

namespace pten::cpu {

struct HalfCodec {
  void (*widen)(const uint16_t* from, float* to, int64_t count) = nullptr;
  void (*narrow)(const float* from, uint16_t* to, int64_t count) = nullptr;
};

// Nulls unless `dtype` is float16 or bfloat16.
HalfCodec HalfCodecFor(SimdTarget target, DataType dtype);

}  // namespace pten::cpu
