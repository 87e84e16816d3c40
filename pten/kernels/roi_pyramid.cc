#include "pten/kernels/roi_pyramid.h"

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <utility>

#include "pten/infermeta/detection.h"
#include "pten/kernels/roi_geometry.h"
#include "pten/kernels/views.h"

namespace pten {
namespace {

// Equation 1 of the FPN paper, in the type of the boxes as torchvision has it.
template <class T>
T LevelOf(T area, const MultiscaleRoiAlignOptions& options) {
  const T relative_side = std::sqrt(area) / static_cast<T>(options.canonical_scale);
  const auto octaves = static_cast<T>(std::log2(double{relative_side}));
  return std::floor(static_cast<T>(options.canonical_level) + octaves + static_cast<T>(1e-6));
}

// The least area that reaches `level`. Floats that are not negative are in the order of their bits.
template <class T>
double FirstAreaOf(int level, const MultiscaleRoiAlignOptions& options) {
  using Bits = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;
  Bits below = 0;
  auto reached = std::bit_cast<Bits>(std::numeric_limits<T>::infinity());
  while (reached - below > 1) {
    const Bits middle = below + (reached - below) / 2;
    (LevelOf(std::bit_cast<T>(middle), options) < static_cast<T>(level) ? below : reached) = middle;
  }
  return std::bit_cast<T>(reached);
}

int LevelOfScale(double scale) {
  return static_cast<int>(-static_cast<float>(std::log2(double{static_cast<float>(scale)})));
}

}  // namespace

RoiPyramid PlanPyramid(const std::vector<const DenseTensor*>& features,
                       const MultiscaleRoiAlignOptions& options, const DenseTensor& out) {
  const auto first_area_of =
      out.dtype() == DataType::FLOAT64 ? FirstAreaOf<double> : FirstAreaOf<float>;
  const auto scale_of = [&](size_t i) {
    return ScaleOfLevel(i, AsPixels(*features[i], out.layout()).dims()[1], options);
  };
  const int finest = LevelOfScale(scale_of(0));
  const int coarsest = LevelOfScale(scale_of(features.size() - 1));

  RoiPyramid pyramid;
  pyramid.areas.takes_all = features.size() == 1;
  double least = 0;
  for (int i = 0; i < std::ssize(features) && finest + i <= coarsest; ++i) {
    CheckWorthReading(*features[i]);
    const bool is_coarsest = finest + i == coarsest;
    const double next = is_coarsest ? HUGE_VAL : first_area_of(finest + i + 1, options);
    pyramid.areas.most = is_coarsest ? HUGE_VAL : std::nextafter(next, 0.0);
    PyramidLevel& level = pyramid.levels.emplace_back();
    level.images = AsPixels(*features[i], out.layout());
    level.geometry = GeometryOf(level.images, out, scale_of(i), options.sampling_ratio,
                                options.aligned, RoiAlignMode::kAvg);
    level.geometry.areas = pyramid.areas;
    level.geometry.areas.least = std::exchange(least, next);
  }
  return pyramid;
}

}  // namespace pten
