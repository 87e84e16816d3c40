#include "pten/core/kernel_registry.h"

#include <utility>

namespace pten::detail {

void RegisterKernel(std::string_view name, KernelKey key, Kernel (*make)(const KernelKey&),
                    void (*configure)(const KernelKey&, Kernel*)) {
  Kernel kernel = make(key);
  configure(key, &kernel);
  KernelFactory::Instance().Register(name, std::move(kernel));
}

}  // namespace pten::detail
