#include "pten/kernels/cpu/engine/resize/blend_conversion.h"

#include <type_traits>

#include "pten/infermeta/elementwise.h"
#include "pten/kernels/cpu/engine/elementwise.h"
#include "pten/kernels/lookup.h"

namespace pten::cpu {

void ToBlendType(const CPUContext& ctx, const DenseTensor& from, DenseTensor to) {
  KernelFor<ops::cast>(ctx, from.dtype())(ctx, from, to.dtype(), &to);
}

void FromBlendType(const CPUContext& ctx, DenseTensor from, funcs::IntegerRounding rounding,
                   DenseTensor to) {
  if (IsInteger(to.dtype())) {
    funcs::BeforeTruncation round = {};
    VisitDataType(to.dtype(), [&]<class T>(TypeTag<T>) {
      if constexpr (std::is_integral_v<T>) round = funcs::BeforeTruncation::To<T>(rounding);
    });
    from.dtype() == DataType::FLOAT32 ? Elementwise<float>(ctx, round, &from, from)
                                      : Elementwise<double>(ctx, round, &from, from);
  }
  KernelFor<ops::cast>(ctx, from.dtype())(ctx, from, to.dtype(), &to);
}

}  // namespace pten::cpu
