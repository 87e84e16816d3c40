#include "pten/kernels/cpu/engine/roi_align/pack_planes.h"

#include <algorithm>

#include "pten/core/ceil_div.h"
#include "pten/kernels/cpu/engine/copy.h"
#include "pten/kernels/views.h"

namespace pten::cpu {

// The hardware does not keep ahead of so many streams, so each short step asks for a later one.
DenseTensor PackPlanes(const CPUContext& ctx, const DenseTensor& image) {
  constexpr int64_t kStepsAhead = 4;
  DenseTensor packed(ctx.allocator(), {image.dtype(), image.dims()});
  const int64_t size = ElementSize(image.dtype());
  const int64_t line = kCacheLine / size;
  const int64_t step = 2 * line;
  const int64_t width = image.dims()[2];
  const int64_t channels = image.dims()[3];
  const PatchCopier copy = PatchCopierFor(ctx.simd_target(), SizeOf(image.dtype()));
  const auto row_of = [&](const DenseTensor& tensor, int64_t row) {
    return Patch{tensor.unchecked_data() + row * ByteStride(tensor, 1), ByteStride(tensor, 2),
                 ByteStride(tensor, 3)};
  };
  const int64_t grain = CeilDiv(kGrainBytes, width * channels * size);
  ctx.ParallelFor(image.dims()[1], grain, [&](int64_t begin, int64_t end) {
    for (int64_t row = begin; row < end; ++row) {
      const Patch from = row_of(image, row);
      const Patch to = row_of(packed, row);
      for (int64_t pixel = 0; pixel < width; pixel += step) {
        for (int64_t channel = 0; channel < channels; ++channel) {
          __builtin_prefetch(from.at(pixel + kStepsAhead * step, channel), 0, 2);
          __builtin_prefetch(from.at(pixel + kStepsAhead * step + line, channel), 0, 2);
        }
        copy(from.Sub(pixel, 0), to.Sub(pixel, 0), {std::min(step, width - pixel), channels});
      }
    }
  });
  return packed;
}

}  // namespace pten::cpu
