#pragma once

#include <cstdint>
#include <string_view>

#include "pten/core/to_string.h"

namespace pten {

/// How `grid_sample` blends the pixels around a point.
enum class GridMode : uint8_t {
  kBilinear,  ///< Linear along each axis, so trilinear in a volume.
  kNearest,   ///< Ties go to the even index.
  kBicubic,   ///< Cubic convolution with a = -0.75. Only for images.
};

inline constexpr std::string_view kGridModeNames[] = {"bilinear", "nearest", "bicubic"};
constexpr EnumNames NamesOf(GridMode /*tag*/) { return kGridModeNames; }

/// What `grid_sample` finds outside the image: zeros, the nearest edge pixel, or mirror images.
enum class GridPadding : uint8_t { kZeros, kBorder, kReflection };

inline constexpr std::string_view kGridPaddingNames[] = {"zeros", "border", "reflection"};
constexpr EnumNames NamesOf(GridPadding /*tag*/) { return kGridPaddingNames; }

}  // namespace pten
