#pragma once

#include "pten/core/convert.h"
#include "pten/core/macros.h"

namespace pten::funcs {

// Evenly spaced values. Each comes from its index, so that no error builds up. `Number` is double,
// or uint64_t for integers, whose arithmetic wraps to the right answer.
template <class Number>
struct Progression {
  template <class T>
  PT_HOST_DEVICE T At(Number index) const {
    return Convert<T>(origin + (first + index) * step);
  }

  Number origin;
  Number step;
  Number first = 0;  // How many steps from `origin` index 0 is.
};

}  // namespace pten::funcs
