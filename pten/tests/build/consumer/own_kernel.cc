// An operator and its kernel, from outside the tree. The kernel calls one of the library's.
#include "expect.h"
#include "pten/api/all.h"

namespace pten::ops {
struct twice : UnaryOperator {};
}  // namespace pten::ops

template <class T, class Context>
void TwiceKernel(const Context& ctx, const pten::DenseTensor& x, pten::DenseTensor* out) {
  pten::KernelFor<pten::ops::add>(ctx, pten::DataTypeOf<T>())(ctx, x, x, out);
}

PT_REGISTER_KERNEL(twice, CPU, ALL_LAYOUT, TwiceKernel, float, int) {}

int main() {
  EXPECT(pten::KernelFactory::Instance().SelectKernelMap("twice").size() == 2);

  const pten::Tensor x = pten::to_tensor({1, -2, 3});
  const pten::Tensor y = pten::empty({3}, x.dtype());
  const pten::CPUContext context;
  pten::KernelFor<pten::ops::twice>(context, x.dtype())(
      context, static_cast<const pten::DenseTensor&>(*x.impl()),
      static_cast<pten::DenseTensor*>(y.impl().get()));
  EXPECT(y.to_vector<int>() == std::vector<int>{2, -4, 6});
}
