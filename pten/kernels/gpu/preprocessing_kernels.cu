// One kernel resizes, normalises and pads. A block takes a square of the canvas, and lists the taps
// of its rows and columns once for all channels. A warp writes along a row of each plane.
#include <algorithm>
#include <cstdint>

#include "pten/kernels/gpu/engine/divisor.h"
#include "pten/kernels/gpu/engine/warp.h"
#include "pten/kernels/preprocessing_kernels.h"

namespace pten::gpu {
namespace {

constexpr int kSide = kWarpSize;
constexpr int kDepth = kSide * kSide / kBlockThreads;  // The rows of a thread.
constexpr int kMostChannels = 32;                      // Of a launch, which has their constants.

struct CanvasAxis {
  Placement placement;
  int64_t stride;  // In the image.
  funcs::ByteAxis resize;
};

// The two rows or columns of the image that one of the canvas blends.
struct TapPair {
  int64_t offsets[2];
  int weights[2];
  bool is_inside;
};

template <class In, class Out>
struct Tiles {
  struct Channel {
    int64_t offset;  // In the image.
    funcs::ChannelMap<ComputeType<Out>> map;
    Out padding;
  };

  const In* x;
  int64_t x_stride;  // From one image to the next.
  Out* out;
  int64_t out_stride;
  CanvasAxis axes[2];  // The rows, and then the columns.
  funcs::Descale descale;
  bool takes_mean;  // As OpenCV does for some images that it halves.

  Divisor<int64_t> across, down;
  int64_t count;

  int channel_count;
  Channel channels[kMostChannels];
};

template <bool kResizes>
__device__ TapPair TapsAt(const CanvasAxis& axis, int64_t position) {
  const int64_t j = position - axis.placement.offset;
  if (j < 0 || j >= axis.placement.size) return {};
  if constexpr (kResizes) {
    const funcs::ByteTaps taps(axis.resize, j);
    const auto offset = [&](int k) {
      return funcs::ClampIndex(taps.first() + k, 0, axis.resize.in - 1) * axis.stride;
    };
    return {{offset(0), offset(1)},
            {static_cast<int>(taps[0]), taps.count() > 1 ? static_cast<int>(taps[1]) : 0},
            true};
  } else {
    return {{j * axis.stride}, {}, true};
  }
}

template <class Out>
__device__ uint8_t ResizedPixel(const Tiles<uint8_t, Out>& tiles, const uint8_t* plane,
                                const TapPair& row, const TapPair& col) {
  const auto filtered = [&](int k) {
    const uint8_t* line = plane + row.offsets[k];
    return line[col.offsets[0]] * col.weights[0] + line[col.offsets[1]] * col.weights[1];
  };
  const int upper = filtered(0);
  const int lower = filtered(1);
  if (tiles.takes_mean) return funcs::RoundToByte(static_cast<float>(upper + lower) / 4);
  return funcs::BlendOpenCVLinear(tiles.descale(upper), row.weights[0], tiles.descale(lower),
                                  row.weights[1]);
}

template <class In, class Out, bool kResizes>
__global__ void __launch_bounds__(kBlockThreads)
    DrawTiles(const __grid_constant__ Tiles<In, Out> tiles) {
  using T = ComputeType<Out>;
  PT_SHARED(taps, TapPair[2][kSide]);
  const int64_t height = tiles.axes[0].placement.canvas;
  const int64_t width = tiles.axes[1].placement.canvas;
  for (const int64_t tile : BlockRange(tiles.count)) {
    const auto [band, across] = tiles.across.Divide(tile);
    const auto [image, down] = tiles.down.Divide(band);
    if (const int axis = WarpIndex(); axis < 2) {
      taps[axis][LaneIndex()] =
          TapsAt<kResizes>(tiles.axes[axis], (axis == 0 ? down : across) * kSide + LaneIndex());
    }
    __syncthreads();

    const int64_t top = down * kSide + int64_t{WarpIndex()} * kDepth;
    const int64_t left = across * kSide + LaneIndex();
    const TapPair* rows = &taps[0][int64_t{WarpIndex()} * kDepth];
    const TapPair col = taps[1][LaneIndex()];
    int64_t at = image * tiles.out_stride + top * width + left;
    for (int c = 0; c < tiles.channel_count && left < width; ++c, at += height * width) {
      const auto& channel = tiles.channels[c];
      const In* plane = tiles.x + image * tiles.x_stride + channel.offset;
      // Padding reads the first row or column, so that all loads can start at once.
      In pixels[kDepth];
#pragma unroll
      for (int k = 0; k < kDepth; ++k) {
        if constexpr (kResizes) {
          pixels[k] = ResizedPixel(tiles, plane, rows[k], col);
        } else {
          pixels[k] = plane[rows[k].offsets[0] + col.offsets[0]];
        }
      }
#pragma unroll
      for (int k = 0; k < kDepth; ++k) {
        if (top + k >= height) break;
        tiles.out[at + k * width] = rows[k].is_inside && col.is_inside
                                        ? static_cast<Out>(channel.map(static_cast<T>(pixels[k])))
                                        : channel.padding;
      }
    }
    __syncthreads();
  }
}

template <class In, class Out, bool kResizes>
void LaunchTiles(const GPUContext& ctx, const ImageDrawing& drawing) {
  const DenseTensor& x = drawing.images;
  const int64_t channels = x.dims()[kChannel];
  const int64_t plane = drawing.rows.canvas * drawing.cols.canvas;
  const funcs::ByteResize resize = drawing.resize.value_or(funcs::ByteResize{});
  Tiles<In, Out> tiles = {};
  tiles.x = x.strided_data<In>();
  tiles.x_stride = StrideOf(x, kBatch);
  tiles.out_stride = channels * plane;
  tiles.axes[0] = {drawing.rows, StrideOf(x, kHeight), resize.height};
  tiles.axes[1] = {drawing.cols, StrideOf(x, kWidth), resize.width};
  if constexpr (kResizes) tiles.descale = resize.filter_descale();
  tiles.takes_mean = resize.arithmetic == funcs::ByteArithmetic::kOpenCVArea;
  tiles.across = Divisor<int64_t>(CeilDiv(drawing.cols.canvas, kSide));
  tiles.down = Divisor<int64_t>(CeilDiv(drawing.rows.canvas, kSide));
  tiles.count = x.dims()[kBatch] * tiles.down.value() * tiles.across.value();

  for (int64_t first = 0; first < channels; first += kMostChannels) {
    tiles.out = drawing.out.data<Out>() + first * plane;
    tiles.channel_count = static_cast<int>(std::min<int64_t>(channels - first, kMostChannels));
    for (int c = 0; c < tiles.channel_count; ++c) {
      tiles.channels[c] = {drawing.Swapped(first + c) * StrideOf(x, kChannel),
                           drawing.MapOf(first + c).As<ComputeType<Out>>(),
                           drawing.PaddingOf<Out>(first + c)};
    }
    Launch(ctx, DrawTiles<In, Out, kResizes>, {BlocksFor(ctx, tiles.count)}, tiles);
  }
}

template <class Out>
void DrawAs(const GPUContext& ctx, const ImageDrawing& drawing) {
  if (drawing.resize) return LaunchTiles<uint8_t, Out, true>(ctx, drawing);
  VisitPixelType(drawing.images.dtype(),
                 [&]<class In>(TypeTag<In>) { LaunchTiles<In, Out, false>(ctx, drawing); });
}

}  // namespace
}  // namespace pten::gpu

void pten::Draw(const GPUContext& ctx, const ImageDrawing& drawing) {
  VisitResultType(drawing.out.dtype(),
                  [&]<class Out>(TypeTag<Out>) { gpu::DrawAs<Out>(ctx, drawing); });
}

PT_REGISTER_PREPROCESSING_KERNELS(GPU)
