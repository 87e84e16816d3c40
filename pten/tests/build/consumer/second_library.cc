#include "pten/api/all.h"

pten::Tensor Repeated(const pten::Tensor& x) { return pten::interpolate(x, {.scale_factor = {2}}); }
