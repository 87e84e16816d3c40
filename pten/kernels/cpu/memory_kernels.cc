#include "pten/kernels/memory_kernels.h"

#include "pten/backends/cpu/cpu_context.h"

PT_REGISTER_MEMORY_KERNELS(CPU)
