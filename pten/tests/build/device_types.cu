// Compiled and never run: pten's element types work in device code, beside the host API.
#include "pten/api/all.h"
#include "pten/core/convert.h"

template <class From, class To>
__global__ void Mix(const From* x, To* y) {
  const From value = x[threadIdx.x];
  const From mixed = (value * value + value) / -value - From(1.0F);
  if (mixed != value) y[threadIdx.x] += pten::Convert<To>(mixed);
}

template <class From, class... To>
void MixInto(const pten::Tensor& x, const pten::Tensor& y) {
  ((Mix<<<1, 32>>>(x.data<From>(), y.data<To>())), ...);
}

template <class... Types>
void MixEachPair(const pten::Tensor& x, const pten::Tensor& y) {
  (MixInto<Types, Types..., int8_t, int64_t, bool>(x, y), ...);
}

void Launch(const pten::Tensor& x) {
  const pten::Tensor y = pten::interpolate(x, {.scale_factor = {2}});
  MixEachPair<pten::float16, pten::bfloat16, float, pten::complex64, pten::complex128>(x, y);
}
