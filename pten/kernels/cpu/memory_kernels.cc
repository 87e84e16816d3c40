#include "pten/kernels/memory_kernels.h"

#include "pten/backends/cpu/cpu_context.h"
#include "pten/core/kernel_registry.h"
#include "pten/infermeta/creation.h"

PT_REGISTER_KERNEL_FOR_ALL_DTYPES(empty, CPU, ALL_LAYOUT, pten::EmptyKernel) {
  kernel->AcceptStrides();
}
PT_REGISTER_KERNEL_FOR_ALL_DTYPES(fill_constant_batch_size_like, CPU, ALL_LAYOUT,
                                  pten::FillConstantBatchSizeLikeKernel) {
  kernel->AcceptStrides();
}
PT_REGISTER_KERNEL_FOR_ALL_DTYPES(contiguous, CPU, ALL_LAYOUT, pten::ContiguousKernel) {
  kernel->AcceptStrides();
}
PT_REGISTER_KERNEL_FOR_ALL_DTYPES(reshape, CPU, ALL_LAYOUT, pten::ReshapeKernel) {
  kernel->AcceptStrides();
}
PT_REGISTER_KERNEL_FOR_ALL_DTYPES(expand, CPU, ALL_LAYOUT, pten::ExpandKernel) {
  kernel->AcceptStrides();
}
PT_REGISTER_KERNEL_FOR_ALL_DTYPES(transpose, CPU, ALL_LAYOUT, pten::TransposeKernel) {
  kernel->AcceptStrides();
}
PT_REGISTER_KERNEL_FOR_ALL_DTYPES(slice, CPU, ALL_LAYOUT, pten::SliceKernel) {
  kernel->AcceptStrides();
}
PT_REGISTER_KERNEL_FOR_ALL_DTYPES(strided_slice, CPU, ALL_LAYOUT, pten::StridedSliceKernel) {
  kernel->AcceptStrides();
}
