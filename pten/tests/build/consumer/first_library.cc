#include "pten/api/all.h"

pten::Tensor Doubled(const pten::Tensor& x) { return pten::add(x, x); }
