#include "pten/kernels/gpu/engine/elementwise.h"
// The operators, which need the engine first.
#include "pten/kernels/numeric_kernels-inl.h"
