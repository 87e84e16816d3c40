#include "pten/backends/gpu/transfer.h"

#include "pten/backends/gpu/event.h"
#include "pten/backends/gpu/pinned_memory.h"

namespace pten::gpu {
namespace {

// The place does not tell: borrowed CPU memory may have been pinned by its owner.
bool IsPinned(const void* address) {
  cudaPointerAttributes attributes = {};
  return Succeeded(cudaPointerGetAttributes(&attributes, address)) &&
         attributes.type == cudaMemoryTypeHost;
}

// On the stream of `ctx`. The source's stream comes before it, and then waits, so that the source
// is neither read too early nor overwritten.
void CopyBetweenDevices(const GPUContext& ctx, const DenseTensor& from, void* to, size_t bytes) {
  const GPUContext& source = GPUContext::Current(from.place().GetDeviceId());
  Event(QueueOf(source)).Precede(QueueOf(ctx));
  CheckCuda(
      cudaMemcpyPeerAsync(to, ctx.device(), from.data(), source.device(), bytes, ctx.stream()),
      "copy between devices");
  Event(QueueOf(ctx)).Precede(QueueOf(source));
  source.RecordUse(from);
}

}  // namespace

void Transfer(const DenseTensor& from, const DenseTensor& to, bool blocking) {
  const bool downloads = to.place().is_host();
  const DenseTensor& near = downloads ? from : to;
  const DenseTensor& far = downloads ? to : from;
  const GPUContext& ctx = GPUContext::Current(near.place().GetDeviceId());
  const size_t bytes = static_cast<size_t>(from.numel()) * SizeOf(from.dtype());
  if (bytes == 0) return;

  const GPUDeviceGuard guard(ctx.device());
  if (far.place().is_host()) {
    const cudaMemcpyKind kind = downloads ? cudaMemcpyDeviceToHost : cudaMemcpyHostToDevice;
    CheckCuda(cudaMemcpyAsync(to.data(), from.data(), bytes, kind, ctx.stream()),
              "copy between the host and the device");
    // CUDA has read ordinary memory by now, but uses pinned memory only when the stream gets there.
    if (far.place() == CPUPlace()) blocking = blocking || downloads || IsPinned(far.data());
    if (!blocking && far.place() == GPUPinnedPlace()) KeepForCopy(QueueOf(ctx), far.Holder());
  } else {
    CopyBetweenDevices(ctx, from, to.data(), bytes);
  }
  blocking ? ctx.Wait() : ctx.RecordUse(near);
}

}  // namespace pten::gpu
