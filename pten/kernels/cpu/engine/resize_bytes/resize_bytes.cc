// Every tensor here is viewed as [N, H, W, C], whatever order its memory has.
#include "pten/kernels/cpu/engine/resize_bytes/resize_bytes.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "pten/core/ceil_div.h"
#include "pten/kernels/cpu/engine/copy.h"
#include "pten/kernels/cpu/engine/resize_bytes/passes.h"
#include "pten/kernels/cpu/engine/row_gather.h"
#include "pten/kernels/views.h"

namespace pten::cpu {
namespace {

using funcs::ByteResize;
using funcs::ByteTaps;

enum Axis : uint8_t { kBatch, kHeight, kWidth, kChannel };

// Whether a row holds one channel, or all of them.
enum class Order : uint8_t { kPlanar, kInterleaved };

int64_t StrideOf(const DenseTensor& image, Axis axis) {
  return image.dims()[axis] > 1 ? image.strides()[axis] : 0;
}

// For a tensor without gaps.
Order OrderOf(const DenseTensor& image) {
  return StrideOf(image, kChannel) == 1 ? Order::kInterleaved : Order::kPlanar;
}

// One spatial axis is a single row.
DenseTensor AsImages(DenseTensor tensor, bool channels_last) {
  if (!channels_last) {
    tensor = Permuted(tensor, tensor.dims().size() == 3 ? DDim{0, 2, 1} : DDim{0, 2, 3, 1});
  }
  const DDim dims = tensor.dims();
  const DDim strides = tensor.strides();
  if (dims.size() == 3) {
    tensor.mutable_meta()->set_dims({dims[0], 1, dims[1], dims[2]},
                                    {strides[0], 0, strides[1], strides[2]});
  }
  return tensor;
}

DenseTensor NewImages(const CPUContext& ctx, const DDim& dims, Order order) {
  if (order == Order::kInterleaved) return {ctx.allocator(), {DataType::UINT8, dims}};
  const DDim planes = {dims[kBatch], dims[kChannel], dims[kHeight], dims[kWidth]};
  return AsImages({ctx.allocator(), {DataType::UINT8, planes}}, /*channels_last=*/false);
}

ByteImages RowsOf(const DenseTensor& image, Order order) {
  const bool planar = order == Order::kPlanar;
  return {.data = image.unchecked_data(),
          .batch = image.dims()[kBatch],
          .planes = planar ? image.dims()[kChannel] : 1,
          .channels = planar ? 1 : image.dims()[kChannel],
          .batch_stride = StrideOf(image, kBatch),
          .plane_stride = StrideOf(image, kChannel),
          .row_stride = StrideOf(image, kHeight),
          .pixel_stride = StrideOf(image, kWidth),
          .channel_stride = StrideOf(image, kChannel)};
}

// Computes the outputs from row `top` down and from column `left` on, one by one.
void ResizeUntabled(const CPUContext& ctx, const ByteResize& resize, const DenseTensor& x,
                    const DenseTensor& out, int64_t top = 0, int64_t left = 0) {
  const ByteImages from = RowsOf(x, Order::kPlanar);
  const ByteImages to = RowsOf(out, Order::kPlanar);
  const int64_t height = resize.height.out - top;
  const int64_t width = resize.width.out - left;
  const int64_t grain = CeilDiv(1 << 14, resize.height.most_taps() * resize.width.most_taps());
  ctx.ParallelFor(to.count() * height * width, grain, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      const int64_t image = i / width / height;
      const int64_t row = top + i / width % height;
      const int64_t column = left + i % width;
      const auto at = [&, pixels = from.image(image)](int64_t h, int64_t w) {
        return static_cast<uint8_t>(pixels[h * from.row_stride + w * from.pixel_stride]);
      };
      to.image(image)[row * to.row_stride + column * to.pixel_stride] =
          std::byte{funcs::ResizedByte(resize, ByteTaps(resize.height, row),
                                       ByteTaps(resize.width, column), at)};
    }
  });
}

bool SuitsTables(const CPUContext& ctx, const ByteResize& resize, const DenseTensor& x,
                 int64_t outputs) {
  // The passes sum an area in float32, which is exact up to 2^24.
  if (resize.has_whole_areas() && resize.height.ratio * resize.width.ratio > 1 << 16) return false;
  // The narrowest strip takes at most this for each tap. Each thread that has work may hold one.
  constexpr int64_t kTapBytes = 512;
  const int64_t threads = std::min<int64_t>(ctx.num_threads(), CeilDiv(outputs, 128));
  const int64_t budget = (int64_t{8} << 20) + std::min(x.numel(), std::ssize(BytesOf(x)));
  return resize.height.most_taps() + resize.width.most_taps() <= budget / threads / kTapBytes;
}

void ResizeAsItLies(const CPUContext& ctx, const ByteResize& resize, const DenseTensor& x,
                    const DenseTensor& out) {
  if (!SuitsTables(ctx, resize, x, out.numel())) return ResizeUntabled(ctx, resize, x, out);
  FilterAndBlend(ctx, resize, RowsOf(x, OrderOf(out)), BytesOf(x), RowsOf(out, OrderOf(out)));

  // A size that was rounded up leaves the last areas short of pixels.
  if (!resize.has_whole_areas()) return;
  const auto is_cut = [](const funcs::ByteAxis& axis) {
    return ByteTaps(axis, axis.out - 1).count() < std::llround(axis.ratio);
  };
  if (is_cut(resize.height)) ResizeUntabled(ctx, resize, x, out, resize.height.out - 1, 0);
  if (is_cut(resize.width)) ResizeUntabled(ctx, resize, x, out, 0, resize.width.out - 1);
}

// The passes follow any strides, but are slow if the neighbours in a row are far apart. It is then
// cheaper to transpose whichever of the two tensors is smaller.
void Resize(const CPUContext& ctx, const ByteResize& resize, const DenseTensor& x,
            const DenseTensor& out) {
  const auto suits = [&](Order order) {
    if (order == Order::kInterleaved) return std::abs(StrideOf(x, kChannel)) <= 1;
    const bool spreads = resize.width.ratio <= 1 || x.dims()[kChannel] == 1;
    return std::abs(StrideOf(x, kWidth)) <= (spreads ? 4 : 1);
  };
  const Order order = OrderOf(out);
  const Order other = order == Order::kPlanar ? Order::kInterleaved : Order::kPlanar;
  if (suits(order)) return ResizeAsItLies(ctx, resize, x, out);

  if (out.numel() <= x.numel() && out.dims()[kChannel] > 1 && suits(other)) {
    const DenseTensor resized = NewImages(ctx, out.dims(), other);
    ResizeAsItLies(ctx, resize, x, resized);
    return Copy(ctx, resized, out);
  }
  const bool skips_most =
      x.numel() / resize.height.most_taps() / resize.width.most_taps() > out.numel();
  if (skips_most) return ResizeAsItLies(ctx, resize, x, out);
  const DenseTensor packed = NewImages(ctx, x.dims(), order);
  Copy(ctx, x, packed);
  ResizeAsItLies(ctx, resize, packed, out);
}

void ResizeHeightFirst(const CPUContext& ctx, const ByteResize& resize, const DenseTensor& x,
                       const DenseTensor& out) {
  DDim dims = x.dims();
  dims[kHeight] = resize.height.out;
  const DenseTensor shorter = NewImages(ctx, dims, OrderOf(out));
  ResizeAsItLies(ctx, {resize.height, funcs::UnchangedByteAxis(dims[kWidth])}, x, shorter);
  ResizeAsItLies(ctx, {funcs::UnchangedByteAxis(dims[kHeight]), resize.width}, shorter, out);
}

}  // namespace

bool ResizeBytes(const CPUContext& ctx, const DenseTensor& x, const InterpolateOptions& options,
                 const DenseTensor& out) {
  if (x.dtype() != DataType::UINT8) return false;
  const std::optional<ByteResize> resize = funcs::PlanByteResize(x.meta(), options);
  if (!resize) return false;
  CheckWorthReading(x);
  const bool channels_last = IsChannelsLast(out.layout());
  (resize->blends_first ? ResizeHeightFirst : Resize)(ctx, *resize, AsImages(x, channels_last),
                                                      AsImages(out, channels_last));
  return true;
}

}  // namespace pten::cpu
