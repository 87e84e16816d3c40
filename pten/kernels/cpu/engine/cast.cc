#include "pten/kernels/cpu/engine/cast.h"

#include <type_traits>

#include "pten/kernels/cpu/engine/elementwise.h"
#include "pten/kernels/funcs/elementwise.h"

namespace pten::cpu {
namespace {

// A conversion that wraps gives the same bits signed or not, so those two share a loop.
template <class To, class From>
auto LoopType() {
  constexpr bool kWraps = std::is_integral_v<From> || sizeof(To) < sizeof(int32_t);
  if constexpr (std::is_integral_v<To> && std::is_signed_v<To> && kWraps) {
    return std::make_unsigned_t<To>();
  } else {
    return ComputeType<To>();
  }
}

template <class To, class From>
CastLoop LoopFor([[maybe_unused]] SimdTarget target) {
  if constexpr (std::is_same_v<To, From>) {
    return {};
  } else {
    using Functor = funcs::Cast<decltype(LoopType<To, From>())>;
    static constexpr Functor kFunctor;
    return {PT_FOR_TARGET(target, Loop<Functor(ComputeType<From>)>::Run), &kFunctor};
  }
}

}  // namespace

CastLoop CastLoopFor(SimdTarget target, DataType from, DataType to) {
  return VisitDataType(from, [&]<class From>(TypeTag<From>) {
    return VisitDataType(to, [&]<class To>(TypeTag<To>) { return LoopFor<To, From>(target); });
  });
}

}  // namespace pten::cpu
