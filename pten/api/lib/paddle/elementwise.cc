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

PT_REGISTER_PADDLE_OPS({"assign", "assign", Unary}, {"cast", "cast", Cast},
                       {"elementwise_add", "add", Elementwise}, {"floor", "floor", Unary},
                       {"logical_and", "logical_and", Binary},
                       {"logical_not", "logical_not", Unary}, {"square", "square", Unary},
                       {"where", "where", Where});

}  // namespace
}  // namespace pten::api
