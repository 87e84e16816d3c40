// Python numbers in the place of tensors.
#pragma once

#include "pten/api/include/tensor.h"

namespace pten::python {

// Paddle's dtype for a number on its own: bool, int64, float32 or complex64.
DataType DefaultDataType(const Scalar& number);

// The dtype of an operation on a tensor and a number. It is the tensor's, unless the number is of a
// higher kind among bool, integer, float and complex.
DataType Promote(DataType tensor, const Scalar& number);

// A 0-D tensor. Throws if the number is out of the range of an integer `dtype`.
Tensor NumberTensor(const Scalar& number, DataType dtype, const Place& place = CPUPlace());

}  // namespace pten::python
