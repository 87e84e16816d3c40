// Which level of a feature pyramid pools which boxes, for every backend. The logarithm in
// torchvision's rule is taken on the host, to find the areas at which the level changes. A kernel
// only compares with those, so all devices choose alike and none has to sort the boxes.
#pragma once

#include <vector>

#include "pten/core/dense_tensor.h"
#include "pten/infermeta/detection_options.h"
#include "pten/kernels/funcs/roi_align.h"

namespace pten {

struct PyramidLevel {
  DenseTensor images;  // [N, H, W, C].
  funcs::RoiGeometry geometry;
};

struct RoiPyramid {
  std::vector<PyramidLevel> levels;  // Those that can take a box.
  funcs::AreaRange areas;            // Of all of them. Any other box gives zeros.
};

RoiPyramid PlanPyramid(const std::vector<const DenseTensor*>& features,
                       const MultiscaleRoiAlignOptions& options, const DenseTensor& out);

}  // namespace pten
