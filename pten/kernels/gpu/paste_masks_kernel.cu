// The result is filled with the background at the speed of memory, and then only the boxes are
// painted. The host never sees those, so each gets the same number of blocks, which share its
// tiles.
#include <algorithm>
#include <cstdint>
#include <optional>
#include <type_traits>

#include "pten/core/kernel_registry.h"
#include "pten/infermeta/creation.h"
#include "pten/infermeta/detection.h"
#include "pten/kernels/funcs/paste_masks.h"
#include "pten/kernels/gpu/engine/divisor.h"
#include "pten/kernels/gpu/engine/warp.h"
#include "pten/kernels/lookup.h"

namespace pten::gpu {
namespace {

// A tile is a warp wide. A thread goes down a column, whose taps it works out once.
constexpr int64_t kDepth = 8;
constexpr int64_t kTileRows = kDepth * kBlockThreads / kWarpSize;

template <class Element, class Out, class T = ComputeType<Element>>
__global__ void __launch_bounds__(kBlockThreads)
    PaintBoxes(const __grid_constant__ funcs::PasteGeometry geometry, const Element* masks,
               const T* boxes, T threshold, Out* out, Divisor<int64_t> box_blocks, int64_t tasks) {
  for (const int64_t task : BlockRange(tasks)) {
    const auto [mask, block] = box_blocks.Divide(task);
    const funcs::PastedBox<T> box(geometry, boxes + 4 * mask);
    const Element* values = masks + mask * geometry.mask_stride;
    Out* image = out + mask * geometry.rows.image * geometry.cols.image;
    const int64_t across = CeilDiv(box.x.size(), kWarpSize);
    const int64_t tiles = across * CeilDiv(box.y.size(), kTileRows);
    for (int64_t tile = block; tile < tiles; tile += box_blocks.value()) {
      const int64_t x = box.x.begin() + tile % across * kWarpSize + LaneIndex();
      const int64_t top = box.y.begin() + tile / across * kTileRows + WarpIndex() * kDepth;
      if (x >= box.x.end()) continue;
      const funcs::MaskTaps<T> cols = box.x.TapsAt(x);
      const auto stretched = [&](int32_t row) {
        const Element* line = values + row * geometry.row_stride;
        return cols.Blend(
            [&](int32_t col) { return static_cast<T>(line[col * geometry.col_stride]); });
      };
      for (int64_t y = top; y < std::min(top + kDepth, box.y.end()); ++y) {
        const T value = box.y.TapsAt(y).Blend(stretched);
        if constexpr (std::is_same_v<Out, bool>) {
          image[y * geometry.cols.image + x] = value > threshold;
        } else {
          image[y * geometry.cols.image + x] = static_cast<Out>(value);
        }
      }
    }
  }
}

}  // namespace

template <class Element, class Context>
void PasteMasksKernel(const Context& ctx, const DenseTensor& masks, const DenseTensor& boxes,
                      const IntArray& /*image_size*/, std::optional<double> threshold, int padding,
                      DenseTensor* out) {
  using T = ComputeType<Element>;
  const auto limit = static_cast<T>(threshold.value_or(0));
  KernelFor<ops::full>(ctx, out->dtype())(ctx, out->dims(), 0 > limit, out->dtype(), ctx.GetPlace(),
                                          out);
  if (out->numel() == 0) return;
  const funcs::PasteGeometry geometry(masks.meta(), padding, out->meta());
  const int64_t count = masks.dims()[0];
  const int64_t most_tiles =
      CeilDiv(geometry.rows.image, kTileRows) * CeilDiv(geometry.cols.image, kWarpSize);
  const int64_t box_blocks = std::min(most_tiles, CeilDiv(ctx.max_blocks(), count));
  const auto paint = [&]<class Out>(Out* results) {
    Launch(ctx, PaintBoxes<Element, Out>, {BlocksFor(ctx, count * box_blocks)}, geometry,
           masks.strided_data<Element>(), boxes.data<T>(), limit, results,
           Divisor<int64_t>(box_blocks), count * box_blocks);
  };
  threshold ? paint(out->data<bool>()) : paint(out->data<Element>());
}

}  // namespace pten::gpu

PT_REGISTER_KERNEL(paste_masks, GPU, ALL_LAYOUT, pten::gpu::PasteMasksKernel, pten::FloatTypes) {
  using enum pten::DataType;
  kernel->InputAt(0).AcceptStrides();
  kernel->InputAt(1).SetDataType(kernel_key.dtype() == FLOAT64 ? FLOAT64 : FLOAT32);
}
