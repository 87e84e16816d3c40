#include "pten/backends/cpu/simd_target.h"

#include <cstdlib>

#include "pten/backends/cpu/simd.h"
#include "pten/core/check.h"

namespace pten {

const std::vector<SimdTarget>& simd_targets() {
  static const auto* const targets = [] {
    const int64_t usable = hwy::SupportedTargets() & HWY_TARGETS;
    auto* found = new std::vector{SimdTarget::kBaseline};
    if ((usable & HWY_NEON) != 0) found->push_back(SimdTarget::kNeon);
    if ((usable & HWY_AVX2) != 0) found->push_back(SimdTarget::kAvx2);
    if ((usable & HWY_AVX3) != 0) found->push_back(SimdTarget::kAvx512);
    return found;
  }();
  return *targets;
}

SimdTarget default_simd_target() {
  static const SimdTarget chosen = [] {
    const char* name = std::getenv("PTEN_SIMD");
    if (name == nullptr || *name == '\0') return simd_targets().back();
    for (const SimdTarget target : simd_targets()) {
      if (ToString(target) == name) return target;
    }
    Warn(fmt::format("PTEN_SIMD={} is ignored: this machine runs {}", name,
                     fmt::join(simd_targets(), ", ")));
    return simd_targets().back();
  }();
  return chosen;
}

}  // namespace pten
