#pragma once

#include <cstdint>
#include <string_view>

#include "pten/core/data_layout.h"
#include "pten/core/int_array.h"
#include "pten/core/to_string.h"

namespace pten {

enum class InterpolateMode : uint8_t { kNearest };

inline constexpr std::string_view kInterpolateModeNames[] = {"nearest"};
constexpr EnumNames NamesOf(InterpolateMode /*tag*/) { return kInterpolateModeNames; }

/// Whose arithmetic turns a scale into a size, and an output index into a source index.
enum class Convention : uint8_t {
  kPaddle,  ///< Sizes in float64 and indices in float32, as in Paddle 3.
  kExact,   ///< Integer arithmetic, with a scale read as the fraction that it stands for.
};

inline constexpr std::string_view kConventionNames[] = {"paddle", "exact"};
constexpr EnumNames NamesOf(Convention /*tag*/) { return kConventionNames; }

/// The arguments of `interpolate`. Set them by name: later releases add fields.
struct InterpolateOptions {
  /// The output's spatial sizes, in D, H, W order. Give this or `scale_factor`.
  IntArray size = {};

  /// A factor for each spatial axis, or one for all. Sizes are rounded down.
  FloatArray scale_factor = {};

  InterpolateMode mode = InterpolateMode::kNearest;

  /// Maps the centres of the corner pixels onto each other.
  bool align_corners = false;

  /// 0 or 1. Paddle's choice of origin for the linear modes; it does not affect nearest.
  int align_mode = 0;

  /// Channels first or last. By default, as `x.layout()` says.
  DataLayout data_format = DataLayout::UNDEFINED;

  /// Uses `scale_factor` for the size alone, and samples as if that size had been given.
  bool recompute_scale_factor = false;

  Convention convention = Convention::kPaddle;
};

/// How `upsampling` combines its inputs: along the channels, or by adding them.
enum class MultiInputMode : uint8_t { kConcat, kSum };

inline constexpr std::string_view kMultiInputModeNames[] = {"concat", "sum"};
constexpr EnumNames NamesOf(MultiInputMode /*tag*/) { return kMultiInputModeNames; }

}  // namespace pten
