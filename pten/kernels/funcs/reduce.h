// Reductions, as an operation on two elements and its identity. The operation must be associative
// and commutative but for rounding, and should vectorise as an elementwise functor does.
#pragma once

#include "pten/core/macros.h"
#include "pten/kernels/funcs/elementwise.h"

namespace pten::funcs {

struct Sum : Add {
  template <class T>
  PT_HOST_DEVICE static constexpr T Identity() {
    return T(0);
  }
};

}  // namespace pten::funcs
