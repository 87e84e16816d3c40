#include <type_traits>

#include "pten/infermeta/elementwise.h"
#include "pten/kernels/gpu/engine/cast_any.h"
#include "pten/kernels/gpu/engine/copy.h"
#include "pten/kernels/gpu/engine/elementwise.h"

namespace pten::gpu {
namespace {

template <class T, class... Types>
constexpr bool kIsOneOf = (std::is_same_v<T, Types> || ...);

// Those of masks, images, indices and activations.
template <class T>
constexpr bool kIsCommon = kIsOneOf<T, bool, uint8_t, int32_t, int64_t, float16, bfloat16, float>;

// Those that models exchange only with float32.
template <class T>
constexpr bool kMeetsFloat = kIsOneOf<T, int8_t, uint16_t, int16_t, double>;

template <class To, class From>
constexpr bool kHasOwnKernel =
    !std::is_same_v<To, From> &&
    ((kIsCommon<To> && kIsCommon<From>) || (kMeetsFloat<To> && std::is_same_v<From, float>) ||
     (kMeetsFloat<From> && std::is_same_v<To, float>));

}  // namespace

template <class Context>
void CastKernel(const Context& ctx, const DenseTensor& x, DataType dtype, DenseTensor* out) {
  ctx.Alloc(out);
  if (dtype == x.dtype()) return Copy(ctx, x, *out);
  const DenseTensor* const operands[] = {out, &x};
  RunElementLoop(ctx, operands, [&](const Walk& piece) {
    bool launched = false;
    VisitDataType(x.dtype(), [&]<class From>(TypeTag<From>) {
      VisitDataType(dtype, [&]<class To>(TypeTag<To>) {
        if constexpr (kHasOwnKernel<To, From>) {
          MapPiece<To, From>(ctx, funcs::Cast<ComputeType<To>>(), piece);
          launched = true;
        }
      });
    });
    if (!launched) CastAny(ctx, piece, x.dtype(), dtype);
  });
}

}  // namespace pten::gpu

PT_REGISTER_KERNEL_FOR_ALL_DTYPES(cast, GPU, ALL_LAYOUT, pten::gpu::CastKernel) {
  kernel->AcceptStrides();
}
