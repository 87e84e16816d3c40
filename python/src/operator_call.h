#pragma once

#include <span>
#include <string_view>

#include "pten/api/lib/op_registry.h"
#include "python/src/errors.h"

namespace pten::python {

// `meshgrid(*xs)`: an operator from one list to another takes its tensors as separate arguments
// too.
inline bool IsVariadic(const api::OpInfo& op) {
  return op.gives_list && op.parameters.size() == 1 &&
         op.parameters[0].kind == api::ParameterKind::kTensorList;
}

// Runs `op` on Python's arguments. The last of them are those that `keywords` names, if it is not
// null.
nb::object CallOperator(std::string_view name, const api::OpInfo& op,
                        std::span<PyObject* const> arguments, PyObject* keywords);

}  // namespace pten::python
