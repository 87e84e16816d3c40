#pragma once

#include <cstdint>

namespace pten {

struct Fraction {
  int64_t numerator;
  int64_t denominator;
};

}  // namespace pten
