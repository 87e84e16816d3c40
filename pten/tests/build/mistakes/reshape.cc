#include "pten/api/all.h"

void Flatten(pten::Tensor& x) {
#ifdef DEPRECATED_RESHAPE
  x.reshape({x.numel()});
#else
  x = pten::reshape(x, {x.numel()});
#endif
}
