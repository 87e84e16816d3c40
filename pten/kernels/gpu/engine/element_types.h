#pragma once

#include <cuda_runtime.h>

#include <cstdint>
#include <type_traits>

#include "pten/core/data_type.h"

namespace pten::gpu {

// A bool is read and written as a byte, of which any non-zero value is true.
template <class T>
using Stored = std::conditional_t<std::is_same_v<T, bool>, uint8_t, T>;

// As VisitDataType, for one kernel that serves every dtype.
template <class Visitor>
__device__ void VisitOnDevice(DataType dtype, const Visitor& visitor) {
  switch (dtype) {
#define PT_CASE(enumerator, type, name) \
  case DataType::enumerator:            \
    return visitor(TypeTag<type>());
    PT_FOR_EACH_DATA_TYPE(PT_CASE)
#undef PT_CASE
    default:
      return;
  }
}

}  // namespace pten::gpu
