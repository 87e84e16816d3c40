// Tensors as Python objects. `TensorBase` holds one, and `pten.Tensor` derives from it in Python.
#pragma once

#include <optional>

#include "pten/api/include/tensor.h"
#include "python/src/errors.h"

namespace pten::python {

// A new `pten.Tensor`.
nb::object ToPython(Tensor tensor);

// A bool, an int, a float or a complex.
nb::object ToPython(const Scalar& value);

// The tensor inside a `pten.Tensor`, else null.
const Tensor* HeldTensor(nb::handle object);

// The same, or a view of the memory of a DLPack object. `name` is the argument's, for errors.
std::optional<Tensor> TryTensor(nb::handle object, std::string_view name);
Tensor ToTensor(nb::handle object, std::string_view name);

// Other metadata over the memory of `tensor`.
Tensor ViewOf(const Tensor& tensor, const MetaTensor& meta);

// A contiguous, writable copy, made without the GIL.
Tensor CopyOf(const Tensor& tensor, const Place& place, bool blocking);
inline Tensor CopyOf(const Tensor& tensor) {
  return CopyOf(tensor, tensor.place(), /*blocking=*/false);
}

template <class Range>
nb::list ToList(const Range& items) {
  nb::list list;
  for (const auto& item : items) list.append(item);
  return list;
}

}  // namespace pten::python
