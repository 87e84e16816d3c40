// pten's errors as Python's built-in exceptions.
#pragma once

#include <nanobind/nanobind.h>

#include <string>
#include <string_view>

#include "pten/core/error.h"

namespace nb = nanobind;

namespace pten::python {

// Raised as a TypeError, for which pten has no code: in C++ the compiler finds these.
class WrongType : public Error {
 public:
  explicit WrongType(std::string message)
      : Error(ErrorCode::kInvalidArgument, std::move(message)) {}
};

// "{name} must be {expected}, but is of type list".
[[noreturn]] void ThrowWrongType(std::string_view name, std::string_view expected,
                                 nb::handle object);

// Sets Python's error indicator.
void Raise(const Error& error);

// Takes the new reference that a function of the C API returned, or throws its error.
inline nb::object Checked(PyObject* object) {
  if (object == nullptr) throw nb::python_error();
  return nb::steal(object);
}

}  // namespace pten::python
