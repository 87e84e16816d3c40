#pragma once

#include <optional>

#include "python/src/tensor_object.h"

namespace pten::python {

// A view of an ordinary NumPy array, for a fraction of the cost of an exchange by DLPack. Nothing
// for any other object or any unusual array, which are left to DLPack and its errors.
std::optional<Tensor> TryNumPyArray(nb::handle object);

}  // namespace pten::python
