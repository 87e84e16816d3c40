#pragma once

#include <algorithm>

#include "pten/kernels/views.h"

namespace pten {

// A view in which axis `from` has become axis `to`.
inline DenseTensor MovedAxis(const DenseTensor& tensor, int from, int to) {
  DDim order;
  for (int axis = 0; axis < tensor.dims().size(); ++axis) {
    if (axis != from) order.push_back(axis);
  }
  order.push_back(from);
  std::rotate(order.begin() + to, order.end() - 1, order.end());
  return Permuted(tensor, order);
}

}  // namespace pten
