#include "pten/infermeta/rules.h"

#include <algorithm>

#include "pten/core/check.h"

namespace pten {
namespace {

bool IsUnsigned(DataType dtype) {
  return VisitDataType(dtype, []<class T>(TypeTag<T>) { return std::is_unsigned_v<T>; });
}

// The narrowest dtype that serves both, or UNDEFINED. It relies on the order of the enum: bool,
// integers, floats, complex, each by width, with an unsigned type just before its signed twin.
DataType CommonType(DataType a, DataType b) {
  const auto [low, high] = std::minmax(a, b);
  if (low == DataType::FLOAT16 && high == DataType::BFLOAT16) return DataType::FLOAT32;
  if (low == DataType::FLOAT64 && high == DataType::COMPLEX64) return DataType::COMPLEX128;
  if (!IsInteger(low) || !IsInteger(high) || IsUnsigned(low) == IsUnsigned(high)) return high;
  const auto [is_unsigned, is_signed] =
      IsUnsigned(low) ? std::pair(low, high) : std::pair(high, low);
  for (const DataType wider : {is_signed, DataType::INT16, DataType::INT32, DataType::INT64}) {
    if (SizeOf(wider) > SizeOf(is_unsigned)) return wider;
  }
  return DataType::UNDEFINED;
}

}  // namespace

DDim ToShape(const IntArray& shape) {
  DDim dims(shape.data(), shape.size());
  for (int axis = 0; axis < dims.size(); ++axis) {
    const bool known = shape.known(static_cast<size_t>(axis));
    PT_CHECK(!known || dims[axis] >= 0, kInvalidArgument, "shape {} has the negative size {}",
             shape, dims[axis]);
    if (!known) dims[axis] = kUnknownDim;
  }
  return dims;
}

DataLayout ResolveDataFormat(DataLayout data_format, const MetaTensor& x) {
  CheckEnum("data_format", data_format);
  if (data_format == DataLayout::UNDEFINED) return x.layout();
  PT_CHECK(data_format == AtAnyRank(data_format) || std::ssize(ToString(data_format)) == x.rank(),
           kInvalidArgument, "data_format {} does not fit x, which has shape {}", data_format,
           x.dims());
  return data_format;
}

DDim BroadcastDims(const DDim& x, const DDim& y) {
  DDim out = x.size() >= y.size() ? x : y;
  const DDim& shorter = x.size() >= y.size() ? y : x;
  for (int axis = 0; axis < shorter.size(); ++axis) {
    const int64_t other = shorter[axis];
    int64_t& size = out[axis + out.size() - shorter.size()];
    if (size == 1 || (size == kUnknownDim && other != 1)) size = other;
    PT_CHECK(other == size || other == 1 || other == kUnknownDim, kInvalidArgument,
             "shapes {} and {} do not broadcast: sizes {} and {} differ and neither is 1", x, y,
             size, other);
  }
  return out;
}

DataType Promote(DataType a, DataType b) {
  if (a == b) return a;
  PT_CHECK((IsFloating(a) && IsFloating(b)) || IsComplex(a) || IsComplex(b), kInvalidArgument,
           "dtypes {} and {} do not promote, as only floats and complex numbers do; cast one first",
           a, b);
  return CommonType(a, b);
}

DataType PromoteForArithmetic(const MetaTensor& x, const MetaTensor& y) {
  const DataType a = x.dtype();
  const DataType b = y.dtype();
  const bool x_is_number = x.rank() == 0;
  const bool y_is_number = y.rank() == 0;
  if (a == b || !(x_is_number || y_is_number)) return Promote(a, b);

  const bool same_kind = (IsFloating(a) && IsFloating(b)) || (IsInteger(a) && IsInteger(b)) ||
                         (IsComplex(a) && IsComplex(b));
  if (x_is_number != y_is_number && same_kind) return x_is_number ? b : a;
  const DataType common = CommonType(a, b);
  return common != DataType::UNDEFINED ? common : Promote(a, b);
}

}  // namespace pten
