#include "pten/kernels/extreme_kernels.h"
#include "pten/kernels/funcs/reduce.h"
#include "pten/kernels/gpu/engine/reduce/locate.h"
#include "pten/kernels/gpu/engine/reduce/reduce.h"
#include "pten/kernels/gpu/engine/reduce/reduce_kernels.h"

namespace pten::gpu {
namespace {

// Only a result of bools can have another dtype than its input.
ReduceKernels FindLeastKernels(DataType from, DataType to) {
  using enum DataType;
  using funcs::Least;
  if (from == BOOL) return PackedKernels<Least, bool, bool>();
  if (to == BOOL) return CastingKernels<Least, bool>();
  if (from == FLOAT16) return PackedKernels<Least, float16, float>();
  if (from == BFLOAT16) return PackedKernels<Least, bfloat16, float>();
  if (from == FLOAT32) return PackedKernels<Least, float, float>();
  if (from == FLOAT64) return ElementKernels<Least, double, double>();
  if (SizeOf(from) == 1) return PackedKernels<Least, int8_t, int8_t>();
  if (SizeOf(from) == 2) return ElementKernels<Least, int16_t, int16_t>();
  if (SizeOf(from) == 4) return ElementKernels<Least, int32_t, int32_t>();
  return ElementKernels<Least, int64_t, int64_t>();
}

template <Extreme kExtreme>
ReduceKernels FindKernels(DataType from, DataType to) {
  ReduceKernels kernels = FindLeastKernels(from, to);
  kernels.flip = FlipFor(kExtreme, ComputeDataType(to));
  return kernels;
}

}  // namespace

struct ExtremeEngine {
  static void Fold(const GPUContext& ctx, Extreme extreme, const DenseTensor& x, AxisSet axes,
                   const DenseTensor& out) {
    using enum Extreme;
    Reduce(ctx, extreme == kMin ? FindKernels<kMin> : FindKernels<kMax>, x, axes, out);
  }

  static constexpr auto Locate = LocateExtremes;
};

}  // namespace pten::gpu

PT_REGISTER_EXTREME_KERNELS(GPU, pten::gpu::ExtremeEngine)
