// `load_npy` and `save_npy`, for any path that `open` takes.
#include "pten/api/include/npy.h"

#include <cerrno>

#include "pten/core/check.h"
#include "python/src/bindings.h"
#include "python/src/gil.h"

namespace pten::python {
namespace {

// Calls `body(path)` without the GIL. What the system refuses becomes the matching OSError.
template <class Body>
auto WithFile(nb::handle path, const Body& body) {
  const nb::object name = Checked(PyOS_FSPath(path.ptr()));
  const nb::bytes encoded(nb::module_::import_("os").attr("fsencode")(name));
  const std::string text(encoded.c_str(), encoded.size());
  try {
    const ReleasedGil released;
    return body(text);
  } catch (const FileError& error) {
    errno = error.error_number();
    PyErr_SetFromErrnoWithFilenameObject(PyExc_OSError, name.ptr());
    throw nb::python_error();
  }
}

nb::object Load(nb::handle path) { return ToPython(WithFile(path, load_npy)); }

void Save(nb::handle path, nb::handle x) {
  const Tensor tensor = NamingErrors("save_npy", [&] { return ToTensor(x, "x"); });
  WithFile(path, [&](const std::string& text) { save_npy(text, tensor); });
}

}  // namespace

void BindNpy(nb::module_& module) {
  module.def("load_npy", Load, nb::arg().none())
      .def("save_npy", Save, nb::arg().none(), nb::arg().none());
}

}  // namespace pten::python
