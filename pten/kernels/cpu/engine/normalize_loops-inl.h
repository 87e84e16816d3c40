// The inner loops of NormalizeLoops.
#include "pten/kernels/cpu/engine/normalize_maps-inl.h"
#include "pten/kernels/cpu/engine/normalize_sums-inl.h"
