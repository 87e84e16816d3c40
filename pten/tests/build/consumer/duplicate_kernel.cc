// The library has a kernel with this key, so the program must end before it reaches main.
#include "pten/api/all.h"

template <class T, class Context>
void AssignKernel(const Context& /*ctx*/, const pten::DenseTensor& /*x*/,
                  pten::DenseTensor* /*out*/) {}

PT_REGISTER_KERNEL(assign, CPU, ALL_LAYOUT, AssignKernel, float) {}

int main() {}
