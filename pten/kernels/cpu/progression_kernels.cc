#include "pten/kernels/progression_kernels.h"

#include <algorithm>

#include "pten/backends/cpu/cpu_context.h"
#include "pten/kernels/cpu/engine/tiles.h"

#define HWY_TARGET_INCLUDE "pten/kernels/cpu/engine/progression-inl.h"
#include "pten/backends/cpu/simd.h"
#include HWY_TARGET_INCLUDE

namespace pten {
namespace cpu {

template <class T, class Number>
void Generate(const CPUContext& ctx, const funcs::Progression<Number>& values, T* to,
              int64_t count) {
  constexpr int64_t kGrain = kGrainBytes / int64_t{sizeof(float)};
  void (*write)(funcs::Progression<Number>, T*, int32_t) = nullptr;
  if constexpr (std::is_integral_v<Number>) {
    write = PT_FOR_TARGET(ctx.simd_target(), WriteIntegers<T>);
  } else {
    write = PT_FOR_TARGET(ctx.simd_target(), WriteReals<T>);
  }
  ctx.ParallelFor(count, kGrain, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; i += kGrain) {
      write({values.origin, values.step, values.first + static_cast<Number>(i)}, to + i,
            static_cast<int32_t>(std::min(kGrain, end - i)));
    }
  });
}

}  // namespace cpu

using cpu::Generate;  // NOLINT(misc-unused-using-decls): argument-dependent lookup uses it.

}  // namespace pten

PT_REGISTER_PROGRESSION_KERNELS(CPU)
