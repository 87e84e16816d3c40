// Each output blends the 2 x 2 inputs around it, and rows that lie `scale` apart use the same
// weights. So a thread keeps the weights of one pack in registers and walks down such rows, where
// the inputs below one are those above the next.
#include <algorithm>
#include <array>
#include <cmath>

#include "pten/kernels/funcs/transposed_taps.h"
#include "pten/kernels/gpu/engine/copy.h"
#include "pten/kernels/gpu/engine/divisor.h"
#include "pten/kernels/gpu/engine/launch.h"
#include "pten/kernels/gpu/engine/resize/row_packs.h"
#include "pten/kernels/gpu/engine/resize/transposed_conv.h"

namespace pten::gpu {
namespace {

// Eight halves would take twice the registers, and leave too few threads to hide the loads.
constexpr int kLanes = 4;
constexpr int kBandRows = 16;

// The work as [plane, band of input rows, output row of an input row, pack].
template <class Index>
struct Walks {
  Divisor<Index> channels, bands, scale, row_packs;
  Index count;
  Index height, width;  // Of the input.
};

// Something for the earlier and the later tap along W, in each lane.
template <class T>
struct Pairs {
  T left[kLanes], right[kLanes];
};

// The taps of one pack along W. They lie in a window of kLanes + 1 pixels.
template <class T, class Index>
class PackTaps {
 public:
  using Real = ComputeType<T>;
  using Window = std::array<T, kLanes + 1>;

  __device__ PackTaps(const Walks<Index>& walks, Index first) : taps_{walks.scale.value()} {
    const Index last_column = walks.width * taps_.scale - 1;
    Index last_pixel = 0;
    for (int lane = 0; lane < kLanes; ++lane) {
      const Index column = std::min(std::max<Index>(first + lane, 0), last_column);
      const auto [pixel, phase] = walks.scale.Divide(column + taps_.padding());
      if (lane == 0) window_start_ = pixel - 1;
      advances_[lane] = lane > 0 && pixel > last_pixel;
      phases_[lane] = phase;
      last_pixel = pixel;
    }
    window_size_ = static_cast<int>(std::min(last_pixel + 1, walks.width) - window_start_);
  }

  // Zeros if there is no such row of `kernel`.
  __device__ Pairs<Real> Weights(const T* kernel, Index row) const {
    const auto at = [&](Index column) {
      const bool exists = row < taps_.side() && column < taps_.side();
      return exists ? static_cast<Real>(kernel[row * taps_.side() + column]) : 0;
    };
    Pairs<Real> pairs;
    for (int lane = 0; lane < kLanes; ++lane) {
      pairs.left[lane] = at(phases_[lane] + taps_.scale);
      pairs.right[lane] = at(phases_[lane]);
    }
    return pairs;
  }

  // From the row that begins at `x[row]`, with zeros outside the input.
  __device__ Window Read(const T* x, Index row, bool row_exists) const {
    Window window = {};
    if (!row_exists) return window;
    const T* second = x + (row + window_start_ + 1);
    for (int i = 0; i <= kLanes; ++i) {
      if ((i > 0 || window_start_ >= 0) && i < window_size_) window[i] = second[i - 1];
    }
    return window;
  }

  // Registers cannot be indexed, so the window slides past the lanes.
  __device__ Pairs<Real> Spread(const Window& pixels) const {
    Real window[kLanes + 1];
    for (int i = 0; i <= kLanes; ++i) window[i] = pixels[i];
    Pairs<Real> pairs;
    for (int lane = 0; lane < kLanes; ++lane) {
      for (int i = 0; i < kLanes; ++i) window[i] = advances_[lane] ? window[i + 1] : window[i];
      pairs.left[lane] = taps_.HasEarlierTap(phases_[lane]) ? window[0] : 0;
      pairs.right[lane] = window[1];
    }
    return pairs;
  }

 private:
  funcs::TransposedTaps<Index> taps_;
  Index window_start_;
  int window_size_;
  Index phases_[kLanes];
  bool advances_[kLanes];  // Whether the lane's pixel is one past that of the lane before.
};

template <class T, class Index>
__global__ void __launch_bounds__(kBlockThreads, sizeof(Index) == 4 ? 3 : 1)
    Convolve(const T* __restrict__ x, const T* __restrict__ weight, T* __restrict__ out,
             const Walks<Index> walks) {
  constexpr int kInFlight = sizeof(Index) == 4 ? 4 : 1;
  const funcs::TransposedTaps<Index> taps = {walks.scale.value()};
  const Index out_width = walks.width * taps.scale;
  for (const Index i : ThreadRange(walks.count)) {
    const auto [walk, pack] = walks.row_packs.Divide(i);
    const auto [plane_band, sub_row] = walks.scale.Divide(walk);
    const auto [plane, band] = walks.bands.Divide(plane_band);
    const auto [rows_ahead, phase] = walks.scale.Divide(sub_row + taps.padding());
    const Index top = plane * walks.height;
    const Index first_row = band * kBandRows;
    Index target = ((top + first_row) * taps.scale + sub_row) * out_width;
    const Index first = pack * kLanes - LeadOf<kLanes>(out + target);

    const PackTaps<T, Index> columns(walks, first);
    const T* kernel = weight + walks.channels.Divide(plane).remainder * taps.side() * taps.side();
    const auto upper = columns.Weights(kernel, phase + taps.scale);
    const auto lower = columns.Weights(kernel, phase);

    const bool has_above = taps.HasEarlierTap(phase);
    const Index end = std::min<Index>(first_row + kBandRows, walks.height) + rows_ahead;
    const auto read = [&](Index y, bool exists) {
      return columns.Read(x, (top + (exists ? y : 0)) * walks.width, exists);
    };
    Index y = first_row + rows_ahead;
    auto above = columns.Spread(read(y - 1, has_above && y > 0));
    for (; y < end; y += kInFlight) {
      typename PackTaps<T, Index>::Window windows[kInFlight];
      for (int k = 0; k < kInFlight; ++k) windows[k] = read(y + k, y + k < walks.height);
#pragma unroll
      for (int k = 0; k < kInFlight; ++k) {
        if (y + k >= end) break;
        const auto below = columns.Spread(windows[k]);
        Pack<T, kLanes> result;
        for (int lane = 0; lane < kLanes; ++lane) {
          auto sum = upper.left[lane] * above.left[lane];
          sum = std::fma(upper.right[lane], above.right[lane], sum);
          sum = std::fma(lower.left[lane], below.left[lane], sum);
          result[lane] = static_cast<T>(std::fma(lower.right[lane], below.right[lane], sum));
        }
        StoreInRow(result, out + target, first, out_width);
        target += taps.scale * out_width;
        if (has_above) above = below;
      }
    }
  }
}

template <class T, class Index>
void Upsample(const GPUContext& ctx, const DenseTensor& x, const DenseTensor& weight, int64_t scale,
              const DenseTensor& out) {
  const DDim& dims = x.dims();
  const int64_t row_packs = PacksPerRow<kLanes>(out.data<T>(), dims[3] * scale);
  const int64_t bands = CeilDiv(dims[2], kBandRows);
  const Walks<Index> walks = {
      .channels = Divisor<Index>(dims[1]),
      .bands = Divisor<Index>(bands),
      .scale = Divisor<Index>(scale),
      .row_packs = Divisor<Index>(row_packs),
      .count = static_cast<Index>(dims[0] * dims[1] * bands * scale * row_packs),
      .height = static_cast<Index>(dims[2]),
      .width = static_cast<Index>(dims[3])};
  Launch(ctx, Convolve<T, Index>, GridFor(ctx, walks.count), x.data<T>(), weight.data<T>(),
         out.data<T>(), walks);
}

}  // namespace

void UpsampleByWeight(const GPUContext& ctx, const DenseTensor& x, const DenseTensor& weight,
                      int64_t scale, const DenseTensor& out) {
  const DenseTensor planes = x.is_contiguous() ? x : Packed(ctx, x);
  const DenseTensor kernels = weight.is_contiguous() ? weight : Packed(ctx, weight);
  // A walk ends `scale` rows past its last store.
  const int64_t largest = std::max(out.numel() + scale * out.dims()[3], weight.numel());
  VisitDataType(x.dtype(), [&]<class T>(TypeTag<T>) {
    if constexpr (std::is_same_v<ComputeType<T>, float>) {
      WithIndex(ctx, largest, [&]<class Index>(TypeTag<Index>) {
        Upsample<T, Index>(ctx, planes, kernels, scale, out);
      });
    } else if constexpr (std::is_same_v<T, double>) {
      Upsample<T, int64_t>(ctx, planes, kernels, scale, out);
    }
  });
}

}  // namespace pten::gpu
