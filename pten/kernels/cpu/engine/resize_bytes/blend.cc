#include "pten/kernels/cpu/engine/resize_bytes/blend.h"

#define HWY_TARGET_INCLUDE "pten/kernels/cpu/engine/resize_bytes/blend-inl.h"
#include "pten/backends/cpu/simd.h"
#include HWY_TARGET_INCLUDE

namespace pten::cpu {

int64_t RowBlend::StepOf(SimdTarget target) { return PT_FOR_TARGET(target, BlendStep)(); }

RowBlend::RowBlend(const CPUContext& ctx, const funcs::ByteResize& resize,
                   const ByteTapTable& table)
    : plan_{.arithmetic = resize.arithmetic,
            .descale = resize.blend_descale(),
            .area_scale = resize.area_scale(),
            .is_wide = table.has_wide_weights(),
            .pairs = {ctx, table.taps() + 1}},
      loop_(PT_FOR_TARGET(ctx.simd_target(), Blend)) {}

}  // namespace pten::cpu
