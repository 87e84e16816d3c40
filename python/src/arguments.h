// Python objects as the arguments of operators. `name` is the parameter's, for errors.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "pten/api/lib/op_registry.h"
#include "python/src/tensor_object.h"

namespace pten::python {

inline bool IsList(nb::handle object) {
  return PyList_Check(object.ptr()) || PyTuple_Check(object.ptr()) || PyRange_Check(object.ptr());
}

// A copy that no other code can change while it is read.
inline nb::tuple ItemsOf(nb::handle list) {
  return nb::borrow<nb::tuple>(Checked(PySequence_Tuple(list.ptr())));
}

std::string_view ToText(nb::handle object, std::string_view name);

// A number of Python's or NumPy's, else nothing.
std::optional<Scalar> TryNumber(nb::handle object, std::string_view name);

// A NumPy scalar as a 0-D tensor of its dtype, else nothing.
std::optional<Tensor> TryNumPyScalar(nb::handle object, std::string_view name);

// A name, or a dtype of NumPy, PyTorch or Paddle.
DataType ToDataType(nb::handle object, std::string_view name);

// A tensor of integers, one integer, or a list of integers and one-element tensors.
IntArray ToIntegers(nb::handle object, std::string_view name);
DDim ToDims(nb::handle object, std::string_view name);

// One tensor, or a list of them.
std::vector<Tensor> ToTensors(nb::handle object, std::string_view name);

// For a parameter that is not a tensor.
Attribute ToAttribute(nb::handle object, const api::ParameterInfo& parameter);

// For a call by name, where only the object says what it is.
Attribute ToAttribute(nb::handle object, std::string_view name);

}  // namespace pten::python
