#include "pten/kernels/scratch.h"

#include "pten/core/check.h"

namespace pten {

std::shared_ptr<Allocation> AllocateScratch(const DeviceContext& ctx, int64_t count, size_t size) {
  size_t bytes = 0;
  std::shared_ptr<Allocation> memory;
  if (!__builtin_mul_overflow(count, size, &bytes)) memory = ctx.allocator()->Allocate(bytes);
  PT_CHECK(memory != nullptr, kResourceExhausted, "cannot allocate {:.0f} bytes of scratch space",
           static_cast<double>(count) * static_cast<double>(size));
  return memory;
}

}  // namespace pten
