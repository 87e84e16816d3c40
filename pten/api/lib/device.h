#pragma once

#include <string_view>

#include "pten/backends/cpu/cpu_context.h"
#include "pten/core/device_context.h"
#include "pten/core/place.h"

namespace pten::api {

[[noreturn]] void ThrowNoDevice(Place place);

// The context of calls on this thread. Throws Unavailable for a device that this build lacks.
inline const DeviceContext& ContextFor(const Place& place) {
  if (place.GetType() != AllocationType::CPU) ThrowNoDevice(place);
  return CPUContext::Current();
}

// For traces: "avx2", for example.
std::string_view InstructionSetOf(const DeviceContext& context);

// Whether one kernel can address both. Pinned memory is host memory like any other.
constexpr bool OnSameDevice(const Place& a, const Place& b) {
  return a == b || (a.is_host() && b.is_host());
}

}  // namespace pten::api
