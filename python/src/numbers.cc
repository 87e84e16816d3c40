#include "python/src/numbers.h"

#include "pten/api/include/creation.h"
#include "pten/core/check.h"

namespace pten::python {
namespace {

// The default dtypes of the four kinds ascend as the kinds do.
DataType DefaultOfKind(DataType dtype) {
  if (IsComplex(dtype)) return DataType::COMPLEX64;
  if (IsFloating(dtype)) return DataType::FLOAT32;
  return IsInteger(dtype) ? DataType::INT64 : DataType::BOOL;
}

}  // namespace

DataType DefaultDataType(const Scalar& number) { return DefaultOfKind(number.dtype()); }

DataType Promote(DataType tensor, const Scalar& number) {
  if (DefaultDataType(number) <= DefaultOfKind(tensor)) return tensor;
  return tensor == DataType::FLOAT64 ? DataType::COMPLEX128 : DefaultDataType(number);
}

Tensor NumberTensor(const Scalar& number, DataType dtype, const Place& place) {
  PT_CHECK(number.FitsIn(dtype), kInvalidArgument, "the number {} does not fit in {}", number,
           dtype);
  return full({}, number, dtype, place);
}

}  // namespace pten::python
