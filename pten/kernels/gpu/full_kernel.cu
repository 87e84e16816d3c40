#include <cstddef>
#include <cstring>

#include "pten/infermeta/creation.h"
#include "pten/kernels/gpu/engine/elementwise.h"

namespace pten::gpu {
namespace {

template <class T>
struct Constant {
  __device__ T operator()() const { return value; }

  T value;
};

}  // namespace

template <class Context>
void FullKernel(const Context& ctx, const IntArray& /*shape*/, const Scalar& value, DataType dtype,
                const Place& /*place*/, DenseTensor* out) {
  std::byte element[sizeof(complex128)];
  VisitDataType(dtype, [&]<class T>(TypeTag<T>) {
    const T converted = value.to<T>();
    std::memcpy(element, &converted, sizeof(T));
  });
  VisitElementBits(dtype, [&]<class T>(TypeTag<T>) {
    Constant<T> constant;
    std::memcpy(&constant, element, sizeof(T));
    Elementwise<T>(ctx, constant, out);
  });
}

}  // namespace pten::gpu

PT_REGISTER_KERNEL_FOR_ALL_DTYPES(full, GPU, ALL_LAYOUT, pten::gpu::FullKernel) {
  kernel->AcceptStrides();
}
