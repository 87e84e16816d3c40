#pragma once

#include <cstddef>
#include <cstdint>

#include "pten/kernels/cpu/engine/tiles.h"

namespace pten::cpu {

// Packed rows for a loop to read, and as many to write, which may be the very same.
struct LineBlock {
  template <class T>
  const T* input_row(int64_t row) const {
    return reinterpret_cast<const T*>(input + row * input_stride);
  }
  template <class T>
  T* output_row(int64_t row) const {
    return reinterpret_cast<T*>(output + row * output_stride);
  }

  const std::byte* input;
  int64_t input_stride;
  std::byte* output;
  int64_t output_stride;
  Extent extent;
};

}  // namespace pten::cpu
