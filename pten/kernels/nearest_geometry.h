// Nearest resizing in either layout is one job: each output row, a run along W, gathers the same
// positions from some input row. Channels last only makes the unit of the gather a whole pixel.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

#include "pten/core/dense_tensor.h"
#include "pten/kernels/funcs/nearest.h"

namespace pten {

// The output as [batch, plane, depth, height] rows of [width, channel] units.
struct NearestGeometry {
  // One axis of the output, and where its indices lead in the input.
  struct Axis {
    int64_t size = 1;
    int64_t stride = 0;  // Of the input, in bytes.
    funcs::NearestAxis source;

    PT_HOST_DEVICE int64_t OffsetOf(int64_t index) const { return source(index) * stride; }
  };

  NearestGeometry(const DenseTensor& x, const funcs::NearestAxes& sources, const DenseTensor& out)
      : unit(ElementSize(x.dtype())) {
    const auto axis = [&](int i, funcs::NearestAxis source = {}) {
      return Axis{out.dims()[i], x.dims()[i] > 1 ? x.strides()[i] * unit : 0, source};
    };
    const int rank = x.dims().size();
    const bool channels_last = IsChannelsLast(out.layout());
    const int w = rank - (channels_last ? 2 : 1);
    batch = axis(0);
    (channels_last ? channel : plane) = axis(channels_last ? rank - 1 : 1);
    if (rank >= 5) depth = axis(w - 2, sources[0]);
    if (rank >= 4) height = axis(w - 1, sources[1]);
    width = axis(w, sources[2]);
    input_width = x.dims()[w];
    out_batch_stride = batch.size > 1 ? out.strides()[0] * unit : 0;
    if (channel.stride == unit) unit *= std::exchange(channel, {}).size;
  }

  int64_t rows_per_batch() const { return plane.size * depth.size * height.size; }
  int64_t row_units() const { return width.size * channel.size; }

  Axis batch, plane, depth, height, width, channel;
  int64_t unit;
  int64_t input_width;
  int64_t out_batch_stride;
};

// [N, C, ...] as [N, ..., C].
inline DenseTensor ChannelsLastView(DenseTensor tensor) {
  DDim dims = tensor.dims();
  DDim strides = tensor.strides();
  std::rotate(dims.begin() + 1, dims.begin() + 2, dims.end());
  std::rotate(strides.begin() + 1, strides.begin() + 2, strides.end());
  tensor.mutable_meta()->set_dims(dims, strides);
  tensor.mutable_meta()->set_layout(DataLayout::NHWC);
  return tensor;
}

// Scattered units, as in a channels-first shape over channels-last memory, would be fetched one by
// one for each output. It is cheaper to transpose whichever of the two tensors is smaller.
// `resize` and `copy` both take (from, to).
template <class Resize, class Copy>
void ResizeScattered(Allocator* allocator, const DenseTensor& x, const NearestGeometry& g,
                     const DenseTensor& out, const Resize& resize, const Copy& copy) {
  if (g.plane.stride == g.unit && out.numel() < x.numel()) {
    const DenseTensor target = ChannelsLastView(out);
    const DenseTensor pixels(allocator, {x.dtype(), target.dims(), target.layout()});
    resize(ChannelsLastView(x), pixels);
    copy(pixels, target);
  } else if (x.numel() / 4 <= out.numel()) {
    const DenseTensor packed(allocator, {x.dtype(), x.dims()});
    copy(x, packed);
    resize(packed, out);
  } else {
    resize(x, out);
  }
}

}  // namespace pten
