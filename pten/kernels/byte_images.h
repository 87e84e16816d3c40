// What the backends share in resizing uint8 images. They view every tensor as [N, H, W, C],
// whatever order its memory has.
#pragma once

#include <cstdint>
#include <optional>

#include "pten/core/dense_tensor.h"
#include "pten/core/device_context.h"
#include "pten/infermeta/resize_options.h"
#include "pten/kernels/funcs/byte_resize.h"
#include "pten/kernels/views.h"

namespace pten {

enum ImageAxis : uint8_t { kBatch, kHeight, kWidth, kChannel };

// Whether a row holds one channel, or all of them.
enum class ImageOrder : uint8_t { kPlanar, kInterleaved };

inline int64_t StrideOf(const DenseTensor& image, ImageAxis axis) {
  return image.dims()[axis] > 1 ? image.strides()[axis] : 0;
}

// For a tensor without gaps.
inline ImageOrder OrderOf(const DenseTensor& image) {
  return StrideOf(image, kChannel) == 1 ? ImageOrder::kInterleaved : ImageOrder::kPlanar;
}

// One spatial axis is a single row.
inline DenseTensor AsImages(DenseTensor tensor, bool channels_last) {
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

inline DenseTensor NewImages(const DeviceContext& ctx, const DDim& dims, ImageOrder order) {
  if (order == ImageOrder::kInterleaved) return {ctx.allocator(), {DataType::UINT8, dims}};
  const DDim planes = {dims[kBatch], dims[kChannel], dims[kHeight], dims[kWidth]};
  return AsImages({ctx.allocator(), {DataType::UINT8, planes}}, /*channels_last=*/false);
}

// Fills `out`, which is contiguous and not empty, and whose layout says where the channels of both
// tensors are. `x` may have any strides. The caller has dealt with a resize that is a plain copy.
// Returns false, having done nothing, unless the convention's library has such a resize of bytes.
//
// `passes(ctx, resize, images, resized)` filters the rows and then blends them.
template <class Passes, class Context>
bool ResizeBytesWith(const Passes& passes, const Context& ctx, const DenseTensor& x,
                     const InterpolateOptions& options, const DenseTensor& out) {
  if (x.dtype() != DataType::UINT8) return false;
  const std::optional<funcs::ByteResize> resize = funcs::PlanByteResize(x.meta(), options);
  if (!resize) return false;
  CheckWorthReading(x);
  const DenseTensor images = AsImages(x, IsChannelsLast(out.layout()));
  const DenseTensor resized = AsImages(out, IsChannelsLast(out.layout()));
  if (!resize->blends_first) {
    passes(ctx, *resize, images, resized);
    return true;
  }
  DDim dims = images.dims();
  dims[kHeight] = resize->height.out;
  const DenseTensor shorter = NewImages(ctx, dims, OrderOf(resized));
  passes(ctx, {resize->height, funcs::UnchangedByteAxis(dims[kWidth])}, images, shorter);
  passes(ctx, {funcs::UnchangedByteAxis(dims[kHeight]), resize->width}, shorter, resized);
  return true;
}

}  // namespace pten
