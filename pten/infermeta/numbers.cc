#include "pten/infermeta/numbers.h"

#include <algorithm>

namespace pten {
namespace {

// The default dtypes of the four kinds ascend as the kinds do.
DataType DefaultOfKind(DataType dtype) {
  if (IsComplex(dtype)) return DataType::COMPLEX64;
  if (IsFloating(dtype)) return DataType::FLOAT32;
  return IsInteger(dtype) ? DataType::INT64 : DataType::BOOL;
}

}  // namespace

DataType DefaultDataType(const Scalar& number) { return DefaultOfKind(number.dtype()); }

DataType PromoteWithNumber(std::string_view op, DataType tensor, const Scalar& number) {
  const DataType least = op == "divide" ? DataType::FLOAT32 : DataType::BOOL;
  const DataType own = std::max(DefaultDataType(number), least);
  if (own <= DefaultOfKind(tensor)) return tensor;
  return tensor == DataType::FLOAT64 ? DataType::COMPLEX128 : own;
}

}  // namespace pten
