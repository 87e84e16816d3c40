#pragma once

#include "pten/api/all.h"

namespace examples {

/// A 640 x 480 image, as ReadImage would give it. It has no symmetry, so that a flip shows, and has
/// curves and fine lines, so that upsampling does.
pten::Tensor TestChart();

}  // namespace examples
