// Tensors that stand for a number, or for a list of numbers such as a shape.
#pragma once

#include <cstdint>
#include <string_view>

#include "pten/core/dense_tensor.h"
#include "pten/core/meta_tensor.h"
#include "pten/core/scalar.h"

namespace pten::api {

inline constexpr std::string_view kGivenAsNumber = "a tensor given as a number";

// A count that is unknown passes. `name` is what the message calls the tensor.
void CheckOneElement(const MetaTensor& meta, std::string_view name = kGivenAsNumber);
Scalar OnlyElement(const DenseTensor& tensor, std::string_view name = kGivenAsNumber);

// Throws unless `dtype` is an integer, or with `kind` FLOAT64 any real number.
void CheckHoldsNumbers(DataType dtype, DataType kind);

// The length of the list. Throws unless the tensor is 0-D or 1-D, and of a known, bounded length.
int64_t ListLength(const MetaTensor& meta);

// The element that lies `offset` elements from the one at index zero. It waits for a GPU.
Scalar ReadElement(const DenseTensor& tensor, int64_t offset);

}  // namespace pten::api
