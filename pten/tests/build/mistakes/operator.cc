#include "pten/api/lib/register_op.h"

namespace pten {

void RepeatInferMeta(const MetaTensor& x, int times, MetaTensor* out);

namespace ops {
struct repeat : Operator {
  static constexpr auto InferMeta = RepeatInferMeta;
  static constexpr Arg kArguments[] = {{"x"}, {"times", 2}};
};
}  // namespace ops

inline namespace API {
#if defined(WRONG_API_PARAMETER)
Tensor repeat(const Tensor& x, double times = 2);
#elif defined(MISSING_API_DEFAULT)
Tensor repeat(const Tensor& x, int times);
#else
Tensor repeat(const Tensor& x, int times = 2);
#endif
}  // namespace API

PT_REGISTER_OP(repeat);

}  // namespace pten
