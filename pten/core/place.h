#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "pten/core/macros.h"
#include "pten/core/to_string.h"

namespace pten {

/// Which family of kernels runs an operator.
enum class Backend : uint8_t { UNDEFINED, CPU, GPU, CUSTOM };

inline constexpr std::string_view kBackendNames[] = {"UNDEFINED", "CPU", "GPU", "CUSTOM"};
constexpr EnumNames NamesOf(Backend /*tag*/) { return kBackendNames; }

/// A kind of memory.
enum class AllocationType : uint8_t { UNDEFINED, CPU, GPU, GPUPINNED, CUSTOM };

inline constexpr std::string_view kAllocationTypeNames[] = {"undefined", "cpu", "gpu", "gpu_pinned",
                                                            "custom"};
constexpr EnumNames NamesOf(AllocationType /*tag*/) { return kAllocationTypeNames; }

/// How Paddle 2.0 to 2.2 named a place.
enum class PlaceType : int8_t { kUNK = -1, kCPU, kGPU };

/// Where a tensor's memory lives: a kind of memory and a device number.
class Place {
 public:
  constexpr Place() = default;
  constexpr explicit Place(AllocationType type, int device_id = 0)
      : type_(type), device_id_(device_id) {}
  constexpr Place(PlaceType type)
      : type_(type == PlaceType::kCPU   ? AllocationType::CPU
              : type == PlaceType::kGPU ? AllocationType::GPU
                                        : AllocationType::UNDEFINED) {}

  /// For code from when `Tensor::place()` gave a PlaceType.
  constexpr operator PlaceType() const {
    if (type_ == AllocationType::CPU) return PlaceType::kCPU;
    return type_ == AllocationType::GPU ? PlaceType::kGPU : PlaceType::kUNK;
  }

  constexpr AllocationType GetType() const { return type_; }
  constexpr int GetDeviceId() const { return device_id_; }

  /// Whether the CPU can address this memory.
  constexpr bool is_host() const {
    return type_ == AllocationType::CPU || type_ == AllocationType::GPUPINNED;
  }

  /// The backend whose kernels work on this memory.
  constexpr Backend backend() const {
    if (is_host()) return Backend::CPU;
    if (type_ == AllocationType::GPU) return Backend::GPU;
    return type_ == AllocationType::CUSTOM ? Backend::CUSTOM : Backend::UNDEFINED;
  }

  /// "cpu" or "gpu:1".
  PT_API std::string DebugString() const;

  friend constexpr bool operator==(const Place& a, const Place& b) {
    return a.type_ == b.type_ && a.device_id_ == b.device_id_;
  }
  friend constexpr bool operator!=(const Place& a, const Place& b) { return !(a == b); }
  friend constexpr bool operator<(const Place& a, const Place& b) {
    return a.type_ != b.type_ ? a.type_ < b.type_ : a.device_id_ < b.device_id_;
  }

  /// A PlaceType has no device number, so these compare the kind alone.
  friend constexpr bool operator==(const Place& a, PlaceType b) {
    return a.type_ == Place(b).type_;
  }
  friend constexpr bool operator==(PlaceType a, const Place& b) {
    return Place(a).type_ == b.type_;
  }
  friend constexpr bool operator!=(const Place& a, PlaceType b) { return !(a == b); }
  friend constexpr bool operator!=(PlaceType a, const Place& b) { return !(a == b); }

  PT_PRINTABLE(Place);

 private:
  AllocationType type_ = AllocationType::UNDEFINED;
  int device_id_ = 0;
};

struct CPUPlace : Place {
  constexpr CPUPlace() : Place(AllocationType::CPU) {}
};

struct GPUPlace : Place {
  constexpr explicit GPUPlace(int device_id = 0) : Place(AllocationType::GPU, device_id) {}
};

struct GPUPinnedPlace : Place {
  constexpr GPUPinnedPlace() : Place(AllocationType::GPUPINNED) {}
};

/// The first device of a backend.
PT_API Place PlaceOf(Backend backend);

/// The inverse of `DebugString`. "gpu" means "gpu:0".
PT_API Place ParsePlace(std::string_view text);

}  // namespace pten
