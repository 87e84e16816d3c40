#include "pten/kernels/gpu/engine/resize_bytes/resize_bytes.h"

#include "pten/kernels/byte_images.h"
#include "pten/kernels/gpu/engine/resize_bytes/long_taps.h"
#include "pten/kernels/gpu/engine/resize_bytes/tiles.h"

namespace pten::gpu {
namespace {

void Resize(const GPUContext& ctx, const funcs::ByteResize& resize, const DenseTensor& x,
            const DenseTensor& out) {
  const int64_t height = resize.height.out;
  const int64_t width = resize.width.out;
  const auto with_long_taps = [&](int64_t top, int64_t left) {
    ResizeWithLongTaps(ctx, resize, ByteView::Of(x), ByteView::Of(out),
                       {{top, height}, {left, width}});
  };
  if (!SuitsTiles(resize)) return with_long_taps(0, 0);
  ResizeInTiles(ctx, resize, x, out);
  if (funcs::EndsInACutArea(resize.height)) with_long_taps(height - 1, 0);
  if (funcs::EndsInACutArea(resize.width)) with_long_taps(0, width - 1);
}

}  // namespace

bool ResizeBytes(const GPUContext& ctx, const DenseTensor& x, const InterpolateOptions& options,
                 const DenseTensor& out) {
  return ResizeBytesWith(Resize, ctx, x, options, out);
}

}  // namespace pten::gpu
