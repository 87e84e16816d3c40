// `normalize` and `letterbox`, for every backend. Both draw images on a canvas, which is all that a
// backend has to supply.
#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <type_traits>

#include "pten/backends/cpu/cpu_context.h"
#include "pten/backends/gpu/gpu_context.h"
#include "pten/core/kernel_registry.h"
#include "pten/infermeta/preprocessing.h"
#include "pten/infermeta/resize.h"
#include "pten/kernels/byte_images.h"
#include "pten/kernels/funcs/channel_map.h"
#include "pten/kernels/lookup.h"

namespace pten {

// Calls `visit(TypeTag<T>())` for a dtype that is one of the four floats.
template <class Visit>
void VisitResultType(DataType dtype, const Visit& visit) {
  VisitDataType(dtype, [&]<class T>(TypeTag<T> type) {
    if constexpr (IsFloating(DataTypeOf<T>())) visit(type);
  });
}

// The same for uint8 too.
template <class Visit>
void VisitPixelType(DataType dtype, const Visit& visit) {
  dtype == DataType::UINT8 ? visit(TypeTag<uint8_t>()) : VisitResultType(dtype, visit);
}

// Images, and how they are to be resized, normalised and surrounded with padding.
struct ImageDrawing {
  // The channel of `images` that a channel of `out` shows, and the other way round.
  int64_t Swapped(int64_t channel) const {
    return options.swap_rb && channel <= 2 ? 2 - channel : channel;
  }

  // These two take a channel of `out`.
  funcs::ChannelMap<double> MapOf(int64_t channel) const {
    return {1 / options.scale, EntryOf(options.mean, channel), EntryOf(options.std, channel)};
  }
  template <class Out, class T = ComputeType<Out>>
  Out PaddingOf(int64_t channel) const {
    return static_cast<Out>(MapOf(channel).As<T>()(static_cast<T>(EntryOf(pad_value, channel))));
  }

  static double EntryOf(const FloatArray& values, int64_t channel) {
    return values[values.size() == 1 ? 0 : static_cast<size_t>(channel)];
  }

  DenseTensor images;  // [N, H, W, C], with any strides.
  DenseTensor out;     // [N, C, rows.canvas, cols.canvas], contiguous and not empty.
  Placement rows;
  Placement cols;
  NormalizeOptions options;
  FloatArray pad_value = {0};
  std::optional<funcs::ByteResize> resize = std::nullopt;  // Unless `images` have the placed size.
};

void Draw(const CPUContext& ctx, const ImageDrawing& drawing);
void Draw(const GPUContext& ctx, const ImageDrawing& drawing);

inline DenseTensor AsBatchOfImages(DenseTensor x) {
  x.mutable_meta()->set_dims(AsBatchOfImages(x.dims()), AsBatchOfImages(x.strides()));
  return x;
}

// Bytes are resized as they are drawn. Floats go through `interpolate`, a few images at a time.
template <class Context>
void ResizeAndDraw(const Context& ctx, ImageDrawing drawing) {
  constexpr int64_t kResizedBytes = 2 << 20;
  const DenseTensor images = drawing.images;
  const DenseTensor out = drawing.out;
  DDim dims = {1, drawing.rows.size, drawing.cols.size, images.dims()[kChannel]};
  if (dims[kHeight] == images.dims()[kHeight] && dims[kWidth] == images.dims()[kWidth]) {
    return Draw(ctx, drawing);
  }
  const InterpolateOptions linear = {.size = {dims[kHeight], dims[kWidth]},
                                     .mode = InterpolateMode::kBilinear,
                                     .data_format = DataLayout::NHWC,
                                     .convention = Convention::kOpenCV};
  if (images.dtype() == DataType::UINT8) {
    drawing.resize = funcs::PlanByteResize(images.meta(), linear);
    return Draw(ctx, drawing);
  }
  const int64_t step = CeilDiv(kResizedBytes / ElementSize(images.dtype()), product(dims));
  for (int64_t first = 0; first < images.dims()[kBatch]; first += step) {
    drawing.out = Narrow(out, kBatch, first, step);
    dims[kBatch] = drawing.out.dims()[kBatch];
    drawing.images = DenseTensor();
    drawing.images.set_meta({images.dtype(), dims, DataLayout::NHWC});
    KernelFor<ops::interpolate>(ctx, images.dtype())(ctx, Narrow(images, kBatch, first, step),
                                                     linear, &drawing.images);
    Draw(ctx, drawing);
  }
}

template <class Context>
void WriteFloats(const Context& ctx, std::initializer_list<float> values, DenseTensor* out) {
  float* to = ctx.template Alloc<float>(out);
  if constexpr (std::is_same_v<Context, GPUContext>) {
    ctx.Upload(to, values.begin(), values.size() * sizeof(float));
  } else {
    std::ranges::copy(values, to);
  }
}

template <class Context>
void NormalizeKernel(const Context& ctx, const DenseTensor& x, const NormalizeOptions& options,
                     DenseTensor* out) {
  ctx.Alloc(out);
  if (out->numel() == 0) return;
  const int64_t height = out->dims()[2];
  const int64_t width = out->dims()[3];
  Draw(ctx, {AsBatchOfImages(x), *out, {0, height, height}, {0, width, width}, options});
}

template <class Context>
void LetterboxKernel(const Context& ctx, const DenseTensor& x, const IntArray& size,
                     const LetterboxOptions& options, DenseTensor* out, DenseTensor* box_scale,
                     DenseTensor* box_offset) {
  const DenseTensor images = AsBatchOfImages(x);
  const auto [scale, rows, cols] =
      FitLetterbox(images.dims()[kHeight], images.dims()[kWidth], size, options);
  ctx.Alloc(out);
  if (out->numel() > 0) {
    ResizeAndDraw(ctx, {images, *out, rows, cols, NormalizationOf(options), options.pad_value});
  }
  const auto left = static_cast<float>(cols.offset);
  const auto top = static_cast<float>(rows.offset);
  WriteFloats(ctx, {static_cast<float>(scale)}, box_scale);
  WriteFloats(ctx, {left, top, left, top}, box_offset);
}

// One function serves all dtypes.
template <class T, class Context>
inline constexpr auto& NormalizeKernelFor = NormalizeKernel<Context>;
template <class T, class Context>
inline constexpr auto& LetterboxKernelFor = LetterboxKernel<Context>;

}  // namespace pten

// Registers both for a backend, in the file that defines its `Draw`.
#define PT_REGISTER_PREPROCESSING_KERNELS(backend)                       \
  PT_DETAIL_PREPROCESSING_KERNEL(backend, normalize, NormalizeKernelFor) \
  PT_DETAIL_PREPROCESSING_KERNEL(backend, letterbox, LetterboxKernelFor)

#define PT_DETAIL_PREPROCESSING_KERNEL(backend, name, function)                                  \
  PT_REGISTER_KERNEL(name, backend, ALL_LAYOUT, ::pten::function, uint8_t, ::pten::FloatTypes) { \
    kernel->InputAt(0).AcceptStrides();                                                          \
  }
