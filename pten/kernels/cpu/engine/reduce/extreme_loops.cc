#include "pten/kernels/cpu/engine/reduce/extreme_loops.h"

#include <span>

#include "pten/kernels/cpu/engine/reduce/fold.h"
#include "pten/kernels/funcs/reduce.h"

namespace pten::cpu {
namespace {

FoldLoops LeastLoopsFor(const CPUContext& ctx, DataType dtype) {
  using enum DataType;
  using funcs::Least;
  if (dtype == FLOAT32) return FoldLoopsFor<Least, float>(ctx);
  if (dtype == FLOAT64) return FoldLoopsFor<Least, double>(ctx);
  if (SizeOf(dtype) == 1) return FoldLoopsFor<Least, int8_t>(ctx);
  if (SizeOf(dtype) == 2) return FoldLoopsFor<Least, int16_t>(ctx);
  if (SizeOf(dtype) == 4) return FoldLoopsFor<Least, int32_t>(ctx);
  return FoldLoopsFor<Least, int64_t>(ctx);
}

void BytesToBools(std::byte* totals, int64_t count, int64_t /*terms*/) {
  for (std::byte& total : std::span(totals, static_cast<size_t>(count))) {
    total = static_cast<std::byte>(total != std::byte{0});
  }
}

}  // namespace

FoldLoops ExtremeLoopsFor(const CPUContext& ctx, Extreme extreme, DataType dtype) {
  FoldLoops loops = LeastLoopsFor(ctx, ComputeDataType(dtype));
  if (dtype == DataType::BOOL) {  // Whether the least or the greatest byte is 0 decides.
    loops.finish = BytesToBools;
    loops.verdict = extreme == Extreme::kMax;
    dtype = DataType::UINT8;
  }
  loops.flip = FlipFor(extreme, ComputeDataType(dtype));
  return loops;
}

}  // namespace pten::cpu
