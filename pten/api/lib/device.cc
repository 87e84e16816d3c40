#include "pten/api/lib/device.h"

#include "pten/core/check.h"

namespace pten::api {

void ThrowNoDevice(Place place) {
  PT_CHECK(place.backend() != Backend::UNDEFINED, kInvalidArgument,
           "place must name a device, but is {}", place);
  PT_THROW(kUnavailable, "place {} is unavailable: this build of pten runs on the CPU only", place);
}

std::string_view InstructionSetOf(const DeviceContext& context) {
  return ToString(static_cast<const CPUContext&>(context).simd_target());
}

}  // namespace pten::api
