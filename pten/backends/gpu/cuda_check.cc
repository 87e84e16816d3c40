#include "pten/backends/gpu/cuda_check.h"

#include "pten/core/check.h"

namespace pten::gpu {

void ThrowCudaError(cudaError_t status, const char* action) {
  cudaGetLastError();  // Or the next caller who asks would be told of it too.
  const ErrorCode code =
      status == cudaErrorMemoryAllocation ? ErrorCode::kResourceExhausted : ErrorCode::kExternal;
  throw Error(code, fmt::format("CUDA failed to {}: {}", action, cudaGetErrorString(status)));
}

}  // namespace pten::gpu
