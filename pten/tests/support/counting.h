#pragma once

#include <numeric>

#include "pten/api/include/creation.h"

namespace pten::test {

// A float32 tensor that holds 0, 1, 2...
inline Tensor Counting(const IntArray& shape) {
  Tensor tensor = empty(shape);
  std::iota(tensor.data<float>(), tensor.data<float>() + tensor.numel(), 0.0F);
  return tensor;
}

}  // namespace pten::test
