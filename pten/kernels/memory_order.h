#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <numeric>
#include <utility>

#include "pten/core/dense_tensor.h"

namespace pten {

// The axes from the longest stride to the shortest, after those of size 1.
inline DDim MemoryOrder(const DenseTensor& x) {
  DDim order = x.dims();
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, std::greater(), [&](int64_t axis) {
    return std::pair(x.dims().at(axis) > 1 ? std::abs(x.strides().at(axis)) : INT64_MAX, -axis);
  });
  return order;
}

}  // namespace pten
