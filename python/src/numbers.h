// Python numbers in the place of tensors. They follow the rules of those in C++.
#pragma once

#include "pten/api/include/numbers.h"
#include "pten/infermeta/numbers.h"

namespace pten::python {

using pten::detail::NumberTensor;

}  // namespace pten::python
