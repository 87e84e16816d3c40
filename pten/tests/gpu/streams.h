#pragma once

#include <cuda_runtime.h>

#include "pten/kernels/gpu/engine/launch.h"
#include "pten/tests/support/place.h"

namespace pten::test {

// A stream that is not ordered with the default one. Declare it before the tensors that use it.
class Stream {
 public:
  explicit Stream(int device = 0) : device_(device) {
    const GPUDeviceGuard guard(device);
    gpu::CheckCuda(cudaStreamCreateWithFlags(&handle_, cudaStreamNonBlocking), "create a stream");
  }
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream() { cudaStreamDestroy(handle_); }

  gpuStream_t handle() const { return handle_; }
  GPUOptions options() const { return {.device = device_, .stream = handle_}; }

 private:
  int device_;
  cudaStream_t handle_ = nullptr;
};

#ifdef __CUDACC__
static __global__ void Sleep() {
  for (int i = 0; i < 20; ++i) __nanosleep(1'000'000);
}
#else
static void Sleep() {}  // The emulator's streams are always late.
#endif

// Keeps this thread's stream busy for some milliseconds, so that what follows runs long after it is
// queued.
inline void Stall(int device = 0) { gpu::Launch(GPUContext::Current(device), Sleep, {1, 1}); }

}  // namespace pten::test

#define SKIP_WITH_ONE_GPU() \
  if (::pten::gpu_count() < 2) GTEST_SKIP() << "It needs two GPUs."
