#pragma once

#include <cmath>

#include "pten/core/macros.h"

namespace pten::funcs {

// e^x for a float or a double. A GPU inlines this call. A CPU's loops cannot vectorise it, and use
// `Exp(d, x)` from cpu/engine/exp-inl.h.
struct Exp {
  template <class T>
  PT_HOST_DEVICE T operator()(T x) const {
    return std::exp(x);
  }
};

}  // namespace pten::funcs
