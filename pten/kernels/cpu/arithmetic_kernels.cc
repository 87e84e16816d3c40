#include "pten/core/kernel_registry.h"
#include "pten/infermeta/elementwise.h"
#include "pten/kernels/cpu/engine/elementwise.h"
#include "pten/kernels/funcs/elementwise.h"

PT_REGISTER_KERNEL(add, CPU, ALL_LAYOUT, pten::cpu::Binary<pten::funcs::Add>::Kernel,
                   pten::AllTypes) {
  kernel->AcceptStrides();
}
