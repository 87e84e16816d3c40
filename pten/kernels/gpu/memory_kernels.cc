#include "pten/kernels/memory_kernels.h"

#include "pten/backends/gpu/gpu_context.h"

PT_REGISTER_MEMORY_KERNELS(GPU)
