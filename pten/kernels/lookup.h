// Finding an operator's kernels by its descriptor, with the types checked at compile time.
#pragma once

#include <string>
#include <typeinfo>

#include "pten/core/attribute.h"
#include "pten/core/kernel_factory.h"
#include "pten/core/operator.h"

namespace pten {

/// "add" for `ops::add`.
template <class Op>
std::string OperatorName() {
  const std::string qualified = TypeName(typeid(Op));
  return qualified.substr(qualified.rfind(':') + 1);
}

/// Only the first call looks the name up.
template <class Op>
const KernelSet& KernelsOf() {
  static const KernelSet& kernels =
      KernelFactory::Instance().Declare(OperatorName<Op>(), typeid(KernelSignature<Op>));
  return kernels;
}

/// The kernel that runs on `context`, as a typed function pointer. This is how kernels call
/// kernels: `KernelFor<ops::add>(ctx, dtype)(ctx, x, y, &out)`. Throws NotFound.
template <class Op>
KernelSignature<Op>* KernelFor(const DeviceContext& context, DataType dtype,
                               DataLayout layout = DataLayout::ALL_LAYOUT) {
  const Kernel& kernel = KernelsOf<Op>().At({context.GetPlace().backend(), layout, dtype});
  return kernel.UncheckedFn<KernelSignature<Op>>();
}

}  // namespace pten
