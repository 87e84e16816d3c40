#pragma once

#include <cuda_runtime_api.h>

#include <compare>
#include <memory>

#include "pten/backends/gpu/cuda_check.h"
#include "pten/backends/gpu/gpu_context.h"

namespace pten::gpu {

// A stream with its device, since the handle of the default stream is the same on all.
struct Queue {
  int device;
  cudaStream_t stream;

  auto operator<=>(const Queue&) const = default;
};

inline Queue QueueOf(const GPUContext& ctx) { return {ctx.device(), ctx.stream()}; }

// The end of what a stream has been given so far. It may be destroyed before it is reached.
class Event {
 public:
  explicit Event(const Queue& queue) {
    const GPUDeviceGuard guard(queue.device);
    cudaEvent_t event = nullptr;
    CheckCuda(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "create an event");
    event_.reset(event);
    CheckCuda(cudaEventRecord(event, queue.stream), "record an event");
  }

  bool IsReached() const { return Succeeded(cudaEventQuery(event_.get())); }
  void Wait() const { CheckCuda(cudaEventSynchronize(event_.get()), "wait for an event"); }

  // Holds back the later work of `queue`, and does not block.
  void Precede(const Queue& queue) const {
    const GPUDeviceGuard guard(queue.device);
    CheckCuda(cudaStreamWaitEvent(queue.stream, event_.get(), 0), "order two streams");
  }

 private:
  struct Destroy {
    void operator()(cudaEvent_t event) const { Succeeded(cudaEventDestroy(event)); }
  };

  std::unique_ptr<CUevent_st, Destroy> event_;
};

}  // namespace pten::gpu
