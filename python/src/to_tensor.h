#pragma once

#include <optional>

#include "python/src/tensor_object.h"

namespace pten::python {

// A new tensor on the CPU, from a number or nested lists of numbers and arrays.
Tensor FromLists(nb::handle data, std::optional<DataType> dtype);

}  // namespace pten::python
