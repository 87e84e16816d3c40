// The way of one call: infermeta, then the registry, then the kernel on a device context. An API
// function is one line, `return Call<ops::add>(out, x, y);`.
#pragma once

#include <cstddef>
#include <memory>
#include <utility>

#include "pten/api/include/tensor.h"
#include "pten/api/lib/device.h"
#include "pten/api/lib/operand.h"
#include "pten/api/lib/output.h"
#include "pten/api/lib/trace_timer.h"
#include "pten/core/check.h"
#include "pten/core/recycling.h"
#include "pten/kernels/lookup.h"

namespace pten::api {

template <class Op, class... Args>
[[gnu::always_inline]] inline Tensor Dispatch(const KernelSet& kernels, Tensor* out,
                                              Operand<Args>&&... operands) {
  // Calls `visit(input, position)`, where the position is among the kernel's inputs.
  const auto for_each_input = [&](const auto& visit) {
    size_t position = 0;
    (operands.ForEachInput(&position, visit), ...);
  };
  const TraceTimer timer;

  Tensor tensor(MakeRecycled<DenseTensor>());
  auto* result = static_cast<DenseTensor*>(tensor.impl().get());
  Op::InferMeta(operands.for_infermeta()..., result->mutable_meta());

  CallSite site;
  (operands.Locate(&site), ...);
  const DeviceContext& context = ContextFor(site.place());
  constexpr bool kPromotes = Op::kKeyDataType == KeyDataType::kOutput;
  const DataType dtype = kPromotes ? result->dtype() : site.first_dtype();
  const Kernel& kernel = kernels.At({site.place().backend(), result->layout(), dtype});

  CallersOutput output(out, result->meta(), site.place(), kernel.outputs()[0]);
  for_each_input([&](Input& input, size_t position) {
    output.CheckAgainst(input, Op::kAliasing);
    input.Adapt(kernel.inputs()[position], kPromotes ? dtype : DataType::UNDEFINED);
  });
  output.LendMemoryTo(result);

  kernel.UncheckedFn<KernelSignature<Op>>()(context, operands.for_kernel()..., result);

  output.Finish(&tensor);
  if (timer.is_running()) [[unlikely]] {
    TraceEvent event = timer.Stop(kernels.name(), kernel.key(), context, tensor.meta());
    for_each_input([&](Input& input, size_t) { event.inputs.push_back(input.given().meta()); });
    Report(event);
  }
  return tensor;
}

// `out` is the caller's output, or null.
template <class Op, class... Args>
Tensor Call(Tensor* out, const Args&... args) {
  const KernelSet& kernels = KernelsOf<Op>();
  return NamingErrors(kernels.name(), [&] {
    return [&]<size_t... kIndex>(std::index_sequence<kIndex...>) {
      (CheckArgument(args, Op::kArguments[kIndex].name), ...);
      return Dispatch<Op>(kernels, out, Operand<Args>(args, Op::kArguments[kIndex].name)...);
    }
    (std::index_sequence_for<Args...>());
  });
}

}  // namespace pten::api
