#include "python/src/errors.h"

#include <fmt/format.h>

namespace pten::python {
namespace {

PyObject* BuiltinFor(const Error& error) {
  if (dynamic_cast<const WrongType*>(&error) != nullptr) return PyExc_TypeError;
  switch (error.code()) {
    case ErrorCode::kOutOfRange:
      return PyExc_IndexError;
    case ErrorCode::kNotFound:  // An argument is missing, or no kernel takes that dtype.
      return PyExc_TypeError;
    case ErrorCode::kResourceExhausted:
      return PyExc_MemoryError;
    case ErrorCode::kUnimplemented:
    case ErrorCode::kUnavailable:
      return PyExc_NotImplementedError;
    case ErrorCode::kExternal:
      return PyExc_RuntimeError;
    default:
      return PyExc_ValueError;
  }
}

}  // namespace

void ThrowWrongType(std::string_view name, std::string_view expected, nb::handle object) {
  const std::string found =
      object.is_none() ? "None" : fmt::format("of type {}", Py_TYPE(object.ptr())->tp_name);
  throw WrongType(fmt::format("{} must be {}, but is {}", name, expected, found));
}

void Raise(const Error& error) { PyErr_Format(BuiltinFor(error), "%s", error.what()); }

}  // namespace pten::python
