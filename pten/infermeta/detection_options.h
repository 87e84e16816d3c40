#pragma once

#include <cstdint>
#include <string_view>

#include "pten/core/to_string.h"

namespace pten {

/// How `roi_align` pools the samples of a bin.
enum class RoiAlignMode : uint8_t {
  kAvg,  ///< Their mean.
  kMax,  ///< As in ONNX, the largest of their four weighted corners, which are not added up.
};

inline constexpr std::string_view kRoiAlignModeNames[] = {"avg", "max"};
constexpr EnumNames NamesOf(RoiAlignMode /*tag*/) { return kRoiAlignModeNames; }

}  // namespace pten
