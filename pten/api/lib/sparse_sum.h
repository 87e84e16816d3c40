// The bookkeeping of `add_n` for inputs that do not hold all their elements: SelectedRows, and
// tensors that have no memory yet. It reads row ids only, and leaves the values to a kernel.
#pragma once

#include <vector>

#include "pten/api/include/tensor.h"

namespace pten::api {

Tensor SparseSum(const std::vector<Tensor>& inputs, Tensor* out);

}  // namespace pten::api
