// The dtypes of numbers that stand in for tensors, in C++ and in Python alike.
#pragma once

#include <string_view>

#include "pten/core/macros.h"
#include "pten/core/scalar.h"

namespace pten {

/// Paddle's dtype for a number on its own: bool, int64, float32 or complex64.
PT_API DataType DefaultDataType(const Scalar& number);

/// The dtype to which the operator `op` brings a tensor and a number. It is the tensor's, unless
/// the number is of a higher kind among bool, integer, float and complex. To `divide`, whose result
/// is never an integer, every real number is a float.
PT_API DataType PromoteWithNumber(std::string_view op, DataType tensor, const Scalar& number);

}  // namespace pten
