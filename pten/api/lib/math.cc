#include "pten/api/include/math.h"

#include "pten/api/include/logic.h"
#include "pten/api/lib/register_op.h"
#include "pten/infermeta/math.h"

namespace pten {

Tensor API::floor_divide(const Tensor& x, const Tensor& y, Tensor* out) {
  return api::Call<ops::floor_divide>(out, x, y);
}
PT_REGISTER_OP(floor_divide);

Tensor API::remainder(const Tensor& x, const Tensor& y, Tensor* out) {
  return api::Call<ops::remainder>(out, x, y);
}
PT_REGISTER_OP(remainder);

Tensor API::pow(const Tensor& x, const Tensor& y, Tensor* out) {
  return api::Call<ops::pow>(out, x, y);
}
PT_REGISTER_OP(pow);

Tensor API::maximum(const Tensor& x, const Tensor& y, Tensor* out) {
  return api::Call<ops::maximum>(out, x, y);
}
PT_REGISTER_OP(maximum);

Tensor API::minimum(const Tensor& x, const Tensor& y, Tensor* out) {
  return api::Call<ops::minimum>(out, x, y);
}
PT_REGISTER_OP(minimum);

Tensor API::scale(const Tensor& x, const Scalar& scale, const Scalar& bias, bool bias_after_scale,
                  Tensor* out) {
  return api::Call<ops::scale>(out, x, scale, bias, bias_after_scale);
}
PT_REGISTER_OP(scale);

Tensor API::clip(const Tensor& x, const std::optional<Scalar>& min,
                 const std::optional<Scalar>& max, Tensor* out) {
  return api::Call<ops::clip>(out, x, min, max);
}
PT_REGISTER_OP(clip);

Tensor API::neg(const Tensor& x, Tensor* out) { return api::Call<ops::neg>(out, x); }
PT_REGISTER_OP(neg);

Tensor API::abs(const Tensor& x, Tensor* out) { return api::Call<ops::abs>(out, x); }
PT_REGISTER_OP(abs);

Tensor API::sign(const Tensor& x, Tensor* out) { return api::Call<ops::sign>(out, x); }
PT_REGISTER_OP(sign);

Tensor API::relu(const Tensor& x, Tensor* out) { return api::Call<ops::relu>(out, x); }
PT_REGISTER_OP(relu);

Tensor API::conj(const Tensor& x, Tensor* out) { return api::Call<ops::conj>(out, x); }
PT_REGISTER_OP(conj);

Tensor API::ceil(const Tensor& x, Tensor* out) { return api::Call<ops::ceil>(out, x); }
PT_REGISTER_OP(ceil);

Tensor API::round(const Tensor& x, int decimals, Tensor* out) {
  return api::Call<ops::round>(out, x, decimals);
}
PT_REGISTER_OP(round);

Tensor API::sqrt(const Tensor& x, Tensor* out) { return api::Call<ops::sqrt>(out, x); }
PT_REGISTER_OP(sqrt);

Tensor API::rsqrt(const Tensor& x, Tensor* out) { return api::Call<ops::rsqrt>(out, x); }
PT_REGISTER_OP(rsqrt);

Tensor API::exp(const Tensor& x, Tensor* out) { return api::Call<ops::exp>(out, x); }
PT_REGISTER_OP(exp);

Tensor API::log(const Tensor& x, Tensor* out) { return api::Call<ops::log>(out, x); }
PT_REGISTER_OP(log);

Tensor API::log2(const Tensor& x, Tensor* out) { return api::Call<ops::log2>(out, x); }
PT_REGISTER_OP(log2);

Tensor API::sin(const Tensor& x, Tensor* out) { return api::Call<ops::sin>(out, x); }
PT_REGISTER_OP(sin);

Tensor API::cos(const Tensor& x, Tensor* out) { return api::Call<ops::cos>(out, x); }
PT_REGISTER_OP(cos);

Tensor API::tanh(const Tensor& x, Tensor* out) { return api::Call<ops::tanh>(out, x); }
PT_REGISTER_OP(tanh);

Tensor API::sigmoid(const Tensor& x, Tensor* out) { return api::Call<ops::sigmoid>(out, x); }
PT_REGISTER_OP(sigmoid);

Tensor API::less_than(const Tensor& x, const Tensor& y, Tensor* out) {
  return api::Call<ops::less_than>(out, x, y);
}
PT_REGISTER_OP(less_than);

Tensor API::less_equal(const Tensor& x, const Tensor& y, Tensor* out) {
  return api::Call<ops::less_equal>(out, x, y);
}
PT_REGISTER_OP(less_equal);

Tensor API::greater_than(const Tensor& x, const Tensor& y, Tensor* out) {
  return api::Call<ops::greater_than>(out, x, y);
}
PT_REGISTER_OP(greater_than);

Tensor API::greater_equal(const Tensor& x, const Tensor& y, Tensor* out) {
  return api::Call<ops::greater_equal>(out, x, y);
}
PT_REGISTER_OP(greater_equal);

Tensor API::logical_or(const Tensor& x, const Tensor& y, Tensor* out) {
  return api::Call<ops::logical_or>(out, x, y);
}
PT_REGISTER_OP(logical_or);

Tensor API::logical_xor(const Tensor& x, const Tensor& y, Tensor* out) {
  return api::Call<ops::logical_xor>(out, x, y);
}
PT_REGISTER_OP(logical_xor);

Tensor API::isnan(const Tensor& x, Tensor* out) { return api::Call<ops::isnan>(out, x); }
PT_REGISTER_OP(isnan);

Tensor API::isinf(const Tensor& x, Tensor* out) { return api::Call<ops::isinf>(out, x); }
PT_REGISTER_OP(isinf);

Tensor API::isfinite(const Tensor& x, Tensor* out) { return api::Call<ops::isfinite>(out, x); }
PT_REGISTER_OP(isfinite);

}  // namespace pten
