#include "pten/kernels/cpu/engine/elementwise.h"
// The operators, which need the engine first.
#include "pten/kernels/arithmetic_kernels-inl.h"
