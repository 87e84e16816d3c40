#include "pten/kernels/extreme_kernels.h"

#include "pten/kernels/cpu/engine/reduce/extreme_loops.h"
#include "pten/kernels/cpu/engine/reduce/locate.h"
#include "pten/kernels/cpu/engine/reduce/reduce.h"

namespace pten::cpu {

struct ExtremeEngine {
  static void Fold(const CPUContext& ctx, Extreme extreme, const DenseTensor& x, AxisSet axes,
                   const DenseTensor& out) {
    Reduce(ctx, ExtremeLoopsFor(ctx, extreme, out.dtype()), x, axes, out);
  }

  static constexpr auto Locate = LocateExtremes;
};

}  // namespace pten::cpu

PT_REGISTER_EXTREME_KERNELS(CPU, pten::cpu::ExtremeEngine)
