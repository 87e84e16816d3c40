#include "pten/core/place.h"

#include <absl/strings/numbers.h>

#include "pten/core/check.h"

namespace pten {

std::string Place::DebugString() const {
  const bool numbered = type_ == AllocationType::GPU || type_ == AllocationType::CUSTOM;
  return numbered ? fmt::format("{}:{}", type_, device_id_) : std::string(ToString(type_));
}

Place PlaceOf(Backend backend) {
  switch (backend) {
    case Backend::CPU:
      return CPUPlace();
    case Backend::GPU:
      return GPUPlace();
    default:
      PT_THROW(kInvalidArgument, "backend must be CPU or GPU to name a place, but is {}", backend);
  }
}

Place ParsePlace(std::string_view text) {
  if (text == "cpu") return CPUPlace();
  if (text == "gpu") return GPUPlace();
  if (text == "gpu_pinned") return GPUPinnedPlace();
  int device_id = 0;
  PT_CHECK(text.starts_with("gpu:") && absl::SimpleAtoi(std::string(text.substr(4)), &device_id) &&
               device_id >= 0,
           kInvalidArgument, "a place must be cpu, gpu, gpu:N or gpu_pinned, but is \"{}\"", text);
  return GPUPlace(device_id);
}

}  // namespace pten
