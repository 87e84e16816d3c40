#pragma once

#include "pten/backends/gpu/gpu_context.h"
#include "pten/kernels/funcs/byte_resize.h"
#include "pten/kernels/gpu/engine/resize_bytes/byte_view.h"

namespace pten::gpu {

// Fills `window` of `out`, however many taps an output has. It takes the resizes that
// funcs::ResizedByte takes.
void ResizeWithLongTaps(const GPUContext& ctx, funcs::ByteResize resize, const ByteView& x,
                        const ByteView& out, const Window& window);

}  // namespace pten::gpu
