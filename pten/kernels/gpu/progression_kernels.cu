#include "pten/kernels/gpu/engine/launch.h"
#include "pten/kernels/progression_kernels.h"

namespace pten {
namespace gpu {

template <class T, class Number>
__global__ void WriteProgression(funcs::Progression<Number> values, T* to, int64_t count) {
  for (const int64_t i : ThreadRange(count)) to[i] = values.template At<T>(static_cast<Number>(i));
}

template <class T, class Number>
void Generate(const GPUContext& ctx, const funcs::Progression<Number>& values, T* to,
              int64_t count) {
  if (count > 0) Launch(ctx, WriteProgression<T, Number>, GridFor(ctx, count), values, to, count);
}

}  // namespace gpu

using gpu::Generate;  // NOLINT(misc-unused-using-decls): argument-dependent lookup uses it.

}  // namespace pten

PT_REGISTER_PROGRESSION_KERNELS(GPU)
