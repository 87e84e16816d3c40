// A camera stores pixels as its sensor saw them, with an EXIF tag that says which way is up.
#pragma once

#include <string_view>

#include "pten/api/all.h"

namespace examples {

/// The tag's value in the bytes of a file: 1 to 8, and 1 (upright) if it has no valid one.
int JpegOrientation(std::string_view file);
int PngOrientation(std::string_view file);

/// An upright view of an NHWC image that is stored in `orientation`.
pten::Tensor TurnUpright(pten::Tensor image, int orientation);

}  // namespace examples
