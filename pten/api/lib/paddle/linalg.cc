#include "pten/api/lib/paddle/dialect.h"

namespace pten::api {
namespace {

void Factors(Translation& call) {
  call.Pass("X", "x");
  call.Pass("Y", "y");
}

void MatmulV2(Translation& call) {
  Factors(call);
  call.Set("transpose_x", call.Get("trans_x", false));
  call.Set("transpose_y", call.Get("trans_y", false));
}

void Matmul(Translation& call) {
  Factors(call);
  call.Set("transpose_x", call.Get("transpose_X", false));
  call.Set("transpose_y", call.Get("transpose_Y", false));
  const double alpha = call.Get("alpha", 1.0);
  PT_CHECK(alpha == 1, kUnimplemented,
           "attribute alpha must be 1, but is {}; scale the result instead", alpha);
}

PT_REGISTER_PADDLE_OPS({"matmul_v2", "matmul", MatmulV2}, {"matmul", "matmul", Matmul},
                       {"dot", "dot", Factors});

}  // namespace
}  // namespace pten::api
