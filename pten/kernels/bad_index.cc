#include "pten/kernels/bad_index.h"

#include "pten/core/check.h"

namespace pten {

void ThrowBadIndex(int64_t index, int64_t position, int axis, int64_t axis_size) {
  PT_THROW(kOutOfRange, "index {} at position {} is out of range for axis {} of size {}", index,
           position, axis, axis_size);
}

}  // namespace pten
