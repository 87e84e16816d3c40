// The inner loops of NormalizeLoops.
#include "pten/kernels/cpu/engine/group_norm/normalize_maps-inl.h"
#include "pten/kernels/cpu/engine/group_norm/normalize_sums-inl.h"
