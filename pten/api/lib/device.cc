#include "pten/api/lib/device.h"

#include "pten/core/check.h"

namespace pten::api {

const DeviceContext& OnDevice::Enter(const Place& place) {
  if (place.GetType() == AllocationType::GPUPINNED) {
    pinned_.emplace(CPUOptions{.allocator = pinned_allocator()});
    return CPUContext::Current();
  }
  PT_CHECK(place.backend() != Backend::UNDEFINED, kInvalidArgument,
           "place must name a device, but is {}", place);
  PT_CHECK(place.backend() == Backend::GPU, kUnavailable,
           "place {} is unavailable: pten has no such backend", place);
  const GPUContext& context = GPUContext::Current(place.GetDeviceId());
  guard_.emplace(place.GetDeviceId());
  return context;
}

std::string_view InstructionSetOf(const DeviceContext& context) {
  if (const GPUContext* gpu = AsGpu(context)) return gpu->architecture();
  return ToString(static_cast<const CPUContext&>(context).simd_target());
}

}  // namespace pten::api
