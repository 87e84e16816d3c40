#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "pten/core/check.h"
#include "pten/core/int_array.h"

namespace pten {

// The argument `name`, which is a positive height and width, or one size for both. A value that is
// not known yet gives kUnknownDim.
inline std::array<int64_t, 2> HeightAndWidth(std::string_view name, const IntArray& size) {
  PT_CHECK(size.size() == 1 || size.size() == 2, kInvalidArgument, "{} {} must have 1 or 2 entries",
           name, size);
  const auto entry = [&](size_t i) {
    if (!size.known(i)) return kUnknownDim;
    PT_CHECK(size[i] > 0, kInvalidArgument, "{} {} must be positive", name, size);
    return size[i];
  };
  return {entry(0), entry(size.size() - 1)};
}

}  // namespace pten
