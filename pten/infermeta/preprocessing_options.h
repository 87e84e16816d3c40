#pragma once

#include <cstdint>

#include "pten/core/data_type.h"
#include "pten/core/int_array.h"

namespace pten {

/// The arguments of `normalize`. Set them by name: later releases add fields.
struct NormalizeOptions {
  /// One value, or one for each channel of the result.
  FloatArray mean = {0};

  /// One value, or one for each channel of the result. No entry may be 0.
  FloatArray std = {1};

  /// What a pixel is multiplied by first, also if it is a float.
  double scale = 1.0 / 255;

  /// Swaps channels 0 and 2, which turns BGR into RGB.
  bool swap_rb = false;

  /// Of the result: any float type.
  DataType dtype = DataType::FLOAT32;
};

/// The arguments of `letterbox`. Set them by name: later releases add fields.
struct LetterboxOptions {
  /// One value, or one for each channel of the result.
  FloatArray mean = {0};

  /// One value, or one for each channel of the result. No entry may be 0.
  FloatArray std = {1};

  /// What a pixel is multiplied by first, also if it is a float.
  double scale = 1.0 / 255;

  /// Swaps channels 0 and 2, which turns BGR into RGB.
  bool swap_rb = false;

  /// Of the result: any float type.
  DataType dtype = DataType::FLOAT32;

  /// The padding before it is normalised: one value, or one for each channel of the result.
  FloatArray pad_value = {114};

  /// If false, the image goes to the top left corner.
  bool center = true;

  /// If false, an image that already fits keeps its size.
  bool upscale = true;

  /// If positive, whole multiples of it are left out of the padding. The result's sides are then
  /// the least multiples of `stride` that hold the image, provided that those of `size` are such.
  int64_t stride = 0;
};

}  // namespace pten
