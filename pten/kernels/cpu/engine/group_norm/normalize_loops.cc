#include "pten/kernels/cpu/engine/group_norm/normalize_loops.h"

#define HWY_TARGET_INCLUDE "pten/kernels/cpu/engine/group_norm/normalize_loops-inl.h"
#include "pten/backends/cpu/simd.h"
#include HWY_TARGET_INCLUDE

namespace pten::cpu {
namespace {

template <class T>
funcs::Deviations SumInDoubles(Patch x, Extent extent, ComputeType<T> pivot) {
  funcs::Deviations total = {};
  for (int64_t row = 0; row < extent.rows; ++row) {
    const T* elements = reinterpret_cast<const T*>(x.at(row));
    for (int64_t col = 0; col < extent.cols; ++col) {
      const double deviation = double{static_cast<ComputeType<T>>(elements[col])} - pivot;
      total += {deviation, deviation * deviation};
    }
  }
  return total;
}

template <class T>
NormalizeLoops<ComputeType<T>> LoopsOf(SimdTarget target) {
  return {PT_FOR_TARGET(target, SumRun<T>),     PT_FOR_TARGET(target, SumColumns<T>),
          PT_FOR_TARGET(target, MapRows<T>),    PT_FOR_TARGET(target, MapPlanes<T>),
          PT_FOR_TARGET(target, MapColumns<T>), SumInDoubles<T>};
}

}  // namespace

template <>
NormalizeLoops<float> NormalizeLoopsFor(SimdTarget target, DataType dtype) {
  if (dtype == DataType::FLOAT16) return LoopsOf<float16>(target);
  return dtype == DataType::BFLOAT16 ? LoopsOf<bfloat16>(target) : LoopsOf<float>(target);
}

template <>
NormalizeLoops<double> NormalizeLoopsFor(SimdTarget target, DataType /*dtype*/) {
  return LoopsOf<double>(target);
}

}  // namespace pten::cpu
