#pragma once

#include <cstdint>

namespace pten {

// Throws OutOfRange for `index`, the element at `position` of an index tensor.
[[noreturn]] void ThrowBadIndex(int64_t index, int64_t position, int axis, int64_t axis_size);

}  // namespace pten
