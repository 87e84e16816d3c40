// Tensors that stand for a list of numbers, such as a shape.
#pragma once

#include <cstdint>

#include "pten/core/meta_tensor.h"

namespace pten::api {

// Throws unless `dtype` is an integer, or with `kind` FLOAT64 any real number.
void CheckHoldsNumbers(DataType dtype, DataType kind);

// The length of the list. Throws unless the tensor is 0-D or 1-D, and of a known, bounded length.
int64_t ListLength(const MetaTensor& meta);

}  // namespace pten::api
