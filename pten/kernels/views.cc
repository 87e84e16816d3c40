#include "pten/kernels/views.h"

#include <utility>

#include "pten/core/check.h"

namespace pten {

void CheckWorthReading(const DenseTensor& x) {
  PT_CHECK(x.numel() <= int64_t{1} << 32 || std::cmp_less_equal(x.numel(), x.capacity()),
           kResourceExhausted, "a broadcast input must have at most 2^32 elements, but is {}",
           x.meta());
}

}  // namespace pten
