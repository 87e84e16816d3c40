#include "pten/kernels/cpu/engine/roi_align/untabled.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "pten/core/ceil_div.h"
#include "pten/core/function_ref.h"

namespace pten::cpu {
namespace {

constexpr int64_t kBlockChannels = 64;
constexpr int64_t kGrainPixels = 256;

using Pixel = std::array<double, kBlockChannels>;

// One bin of `axis`, for the first `channels` of the pixels that `read` gives.
template <class Real>
void PoolBin(const funcs::RoiAxis<Real>& axis, int64_t bin, bool takes_max, int64_t channels,
             FunctionRef<void(int64_t, Pixel&)> read, Pixel& pooled) {
  const auto take_in = [&](int64_t c, double term) {
    if (!takes_max) {
      pooled[c] += term;
    } else if (term > pooled[c] || std::isnan(term)) {
      pooled[c] = term;
    }
  };
  std::fill_n(pooled.begin(), channels, funcs::InitialOfBin<double>(takes_max, false));
  const bool has_zero_term = axis.ForEachPixel(bin, [&](const funcs::PixelWeights& weights) {
    Pixel pixel;
    read(weights.pixel, pixel);
    weights.ForEachTap(takes_max, [&](double weight) {
      for (int64_t c = 0; c < channels; ++c) take_in(c, weight * pixel[c]);
    });
  });
  for (int64_t c = 0; has_zero_term && c < channels; ++c) take_in(c, 0);
}

template <class T>
T& At(const DenseTensor& image, int64_t row, int64_t col, int64_t channel) {
  const DDim& strides = image.strides();
  return reinterpret_cast<T*>(
      image.unchecked_data())[row * strides[1] + col * strides[2] + channel * strides[3]];
}

template <class T>
void PoolElements(const CPUContext& ctx, const funcs::RoiGeometry& geometry,
                  const DenseTensor& image, const ComputeType<T>* corners,
                  const DenseTensor& result) {
  using Real = ComputeType<T>;
  const funcs::RoiBox<Real> box(geometry, corners);
  const int64_t bins = geometry.rows.bins * geometry.cols.bins;
  const int64_t blocks = CeilDiv(image.dims()[3], kBlockChannels);
  const int64_t grain =
      CeilDiv(kGrainPixels, 1 + geometry.rows.pixels * geometry.cols.pixels / bins);
  ctx.ParallelFor(blocks * bins, grain, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      const int64_t first = i / bins * kBlockChannels;
      const int64_t channels = std::min(kBlockChannels, image.dims()[3] - first);
      const int64_t bin_row = i % bins / geometry.cols.bins;
      const int64_t bin_col = i % geometry.cols.bins;
      const auto pool_column = [&](int64_t col, Pixel& column) {
        const auto read = [&](int64_t row, Pixel& pixel) {
          for (int64_t c = 0; c < channels; ++c) pixel[c] = Real{At<T>(image, row, col, first + c)};
        };
        PoolBin(box.y, bin_row, geometry.takes_max, channels, read, column);
      };
      Pixel pooled;
      PoolBin(box.x, bin_col, geometry.takes_max, channels, pool_column, pooled);
      for (int64_t c = 0; c < channels; ++c) {
        At<T>(result, bin_row, bin_col, first + c) = T(static_cast<Real>(pooled[c]));
      }
    }
  });
}

}  // namespace

void PoolUntabled(const CPUContext& ctx, const funcs::RoiGeometry& geometry,
                  const DenseTensor& image, const float* corners, const DenseTensor& result) {
  auto* pool = PoolElements<float>;
  if (image.dtype() == DataType::FLOAT16) pool = PoolElements<float16>;
  if (image.dtype() == DataType::BFLOAT16) pool = PoolElements<bfloat16>;
  pool(ctx, geometry, image, corners, result);
}

void PoolUntabled(const CPUContext& ctx, const funcs::RoiGeometry& geometry,
                  const DenseTensor& image, const double* corners, const DenseTensor& result) {
  PoolElements<double>(ctx, geometry, image, corners, result);
}

}  // namespace pten::cpu
