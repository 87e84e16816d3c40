#include <cstdlib>

#include "pten/api/lib/paddle/dialect.h"

namespace pten::api {
namespace {

void Binary(Translation& call) {
  call.Pass("X", "x");
  call.Pass("Y", "y");
}

void Where(Translation& call) {
  call.Pass("Condition", "condition");
  Binary(call);
}

void Cast(Translation& call) {
  call.Pass("X", "x");
  call.FindAttribute("in_dtype");  // As in Paddle, the tensor's own dtype counts.
  call.Set("dtype", GetDataType(call, "out_dtype"));
}

// `axis` is where the operand of lower rank begins in the other. -1 aligns their ends.
void Elementwise(Translation& call) {
  Binary(call);
  const int axis = call.Get("axis", -1);
  const int difference = call.Meta("X").rank() - call.Meta("Y").rank();
  // Old programs carry any axis for equal shapes. A 0-D operand must stay one, to promote as one.
  if (difference == 0 || call.Meta("X").rank() == 0 || call.Meta("Y").rank() == 0) return;
  PT_CHECK(axis >= -1 && axis <= std::abs(difference), kOutOfRange,
           "axis must be from -1 to {} for X of shape {} and Y of shape {}, but is {}",
           std::abs(difference), call.Meta("X").dims(), call.Meta("Y").dims(), axis);
  if (axis >= 0) call.AppendAxes(difference > 0 ? "Y" : "X", std::abs(difference) - axis);
}

// In a saved program it truncates integers, which `divide` does not.
void Divide(Translation& call) {
  Elementwise(call);
  const auto is_whole = [&](std::string_view input) {
    return !IsFloating(call.Meta(input).dtype()) && !IsComplex(call.Meta(input).dtype());
  };
  PT_CHECK(!is_whole("X") || !is_whole("Y"), kUnimplemented,
           "X or Y must be a float or complex, but they are {} and {}", call.Meta("X").dtype(),
           call.Meta("Y").dtype());
}

void Compare(Translation& call) {
  Elementwise(call);
  call.FindAttribute("force_cpu");
}

PT_REGISTER_PADDLE_OPS({"assign", "assign", Unary}, {"cast", "cast", Cast},
                       {"elementwise_add", "add", Elementwise},
                       {"elementwise_sub", "subtract", Elementwise},
                       {"elementwise_mul", "multiply", Elementwise},
                       {"elementwise_div", "divide", Divide}, {"equal", "equal", Compare},
                       {"not_equal", "not_equal", Compare}, {"floor", "floor", Unary},
                       {"logical_and", "logical_and", Binary},
                       {"logical_not", "logical_not", Unary}, {"square", "square", Unary},
                       {"where", "where", Where});

}  // namespace
}  // namespace pten::api
