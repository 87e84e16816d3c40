#include "pten/api/include/numbers.h"

#include <string_view>

#include "pten/api/include/creation.h"
#include "pten/api/include/operators.h"
#include "pten/api/lib/operand.h"
#include "pten/core/check.h"
#include "pten/infermeta/numbers.h"

namespace pten::detail {
namespace {

// `given`, which is the argument `name`, in the dtype that it shares with `number`.
Tensor Promoted(std::string_view op, const Tensor& given, std::string_view name,
                const Scalar& number) {
  api::CheckArgument(given, name);
  const DataType dtype = PromoteWithNumber(op, given.dtype(), number);
  return dtype == given.dtype() ? given : cast(given, dtype);
}

void CheckIsBool(const char* op, DataType dtype) {
  NamingErrors(op, [&] {
    PT_CHECK(dtype == DataType::BOOL, kInvalidArgument, "operands must be bool, but one is {}",
             dtype);
  });
}

}  // namespace

Tensor NumberTensor(const Scalar& number, DataType dtype, const Place& place) {
  PT_CHECK(number.FitsIn(dtype), kInvalidArgument, "the number {} does not fit in {}", number,
           dtype);
  return full({}, number, dtype, place);
}

Operands::Operands(const char* op, const Tensor& tensor, const Scalar& number) {
  NamingErrors(op, [&] {
    x = Promoted(op, tensor, "x", number);
    y = NumberTensor(number, x.dtype());
  });
}

Operands::Operands(const char* op, const Scalar& number, const Tensor& tensor) {
  NamingErrors(op, [&] {
    y = Promoted(op, tensor, "y", number);
    x = NumberTensor(number, y.dtype());
  });
}

Operands::Operands(const char* op, const Scalar& first, const Scalar& second) {
  NamingErrors(op, [&] {
    const DataType dtype = PromoteWithNumber(op, DefaultDataType(first), second);
    x = NumberTensor(first, dtype);
    y = NumberTensor(second, dtype);
  });
}

Tensor Bools(const char* op, const Tensor& operand) {
  CheckIsBool(op, operand.dtype());
  return operand;
}

Scalar Bools(const char* op, const Scalar& operand) {
  CheckIsBool(op, operand.dtype());
  return operand;
}

}  // namespace pten::detail
