// DLPack, the protocol by which array libraries share memory.
#pragma once

#include <optional>
#include <string_view>

#include "python/src/tensor_object.h"

namespace pten::python {

// A view of the memory of a capsule, or of an object that has `__dlpack__`. Nothing for any other.
std::optional<Tensor> ImportDLPack(nb::handle object, std::string_view name);

}  // namespace pten::python
