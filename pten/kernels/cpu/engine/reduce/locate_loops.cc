#include "pten/kernels/cpu/engine/reduce/locate_loops.h"

#define HWY_TARGET_INCLUDE "pten/kernels/cpu/engine/reduce/locate_loops-inl.h"
#include "pten/backends/cpu/simd.h"
#include HWY_TARGET_INCLUDE

namespace pten::cpu {

RowSearcher RowSearcherFor(SimdTarget target, DataType dtype) {
  if (dtype == DataType::FLOAT32) return PT_FOR_TARGET(target, SearchEachRow<float>);
  if (dtype == DataType::FLOAT64) return PT_FOR_TARGET(target, SearchEachRow<double>);
  if (SizeOf(dtype) == 1) return PT_FOR_TARGET(target, SearchEachRow<int8_t>);
  if (SizeOf(dtype) == 2) return PT_FOR_TARGET(target, SearchEachRow<int16_t>);
  if (SizeOf(dtype) == 4) return PT_FOR_TARGET(target, SearchEachRow<int32_t>);
  return PT_FOR_TARGET(target, SearchEachRow<int64_t>);
}

ColumnRacer ColumnRacerFor(SimdTarget target, DataType dtype) {
  if (dtype == DataType::FLOAT32) return PT_FOR_TARGET(target, RaceColumns<float>);
  if (dtype == DataType::FLOAT64) return PT_FOR_TARGET(target, RaceColumns<double>);
  if (SizeOf(dtype) == 4) return PT_FOR_TARGET(target, RaceColumns<int32_t>);
  return PT_FOR_TARGET(target, RaceColumns<int64_t>);
}

}  // namespace pten::cpu
