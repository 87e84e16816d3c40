// A block takes one channel of one output column, and walks down the input. Each thread filters a
// row, and then each of the threads that own an output row adds those that it needs, in order.
#include "pten/kernels/gpu/engine/resize_bytes/long_taps.h"

#include <algorithm>
#include <type_traits>
#include <vector>

#include "pten/kernels/gpu/engine/divisor.h"
#include "pten/kernels/gpu/engine/launch.h"
#include "pten/kernels/gpu/engine/shared_memory.h"
#include "pten/kernels/scratch.h"

namespace pten::gpu {
namespace {

constexpr size_t kTableStretches = 1 << 15;

// The input rows that a block aims for. Fewer would filter more rows twice.
constexpr double kBlockRows = 4 * kBlockThreads;

// Taps of equal weight. The more taps an output has, the smaller are its whole weights, so even
// billions of them make only thousands of stretches.
struct Stretch {
  int64_t end;
  float weight;
};

struct Taps {
  int64_t first;
  int64_t end;
  const Stretch* stretches;
};

// The taps of the first of `outputs`, as many as make a table.
class StretchTable {
 public:
  StretchTable(const GPUContext& ctx, const funcs::ByteAxis& axis, Interval outputs) {
    std::vector<Stretch> stretches;
    std::vector<Taps> listed;
    std::vector<size_t> starts;
    for (int64_t j = outputs.begin; j < outputs.end && stretches.size() < kTableStretches; ++j) {
      const funcs::ByteTaps taps(axis, j);
      listed.push_back({taps.first(), taps.first() + taps.count(), nullptr});
      starts.push_back(stretches.size());
      for (int64_t k = 0; k < taps.count(); ++k) {
        const float weight = taps[k];
        if (k > 0 && weight == stretches.back().weight) stretches.pop_back();
        stretches.push_back({taps.first() + k + 1, weight});
      }
    }
    stretches_ = Uploaded(ctx, stretches);
    for (size_t i = 0; i < listed.size(); ++i) listed[i].stretches = stretches_.data() + starts[i];
    taps_ = Uploaded(ctx, listed);
  }

  const Taps* data() const { return taps_.data(); }
  int64_t size() const { return std::ssize(taps_); }

 private:
  template <class T>
  static Scratch<T> Uploaded(const GPUContext& ctx, const std::vector<T>& values) {
    Scratch<T> copy(ctx, std::ssize(values));
    ctx.Upload(copy.data(), values.data(), copy.size_bytes());
    return copy;
  }

  Scratch<Stretch> stretches_;
  Scratch<Taps> taps_;
};

// Adds the taps before `limit` to `sum`, and drops them from `taps`.
template <class Sum, class Read>
__device__ Sum Weigh(Sum sum, Taps& taps, int64_t limit, const Read& at) {
  limit = std::min(limit, taps.end);
  while (taps.first < limit) {
    const Stretch stretch = *taps.stretches;
    if (stretch.end <= limit) ++taps.stretches;
    const auto weight = static_cast<Sum>(stretch.weight);
    for (const int64_t end = std::min(limit, stretch.end); taps.first < end; ++taps.first) {
      sum += weight * static_cast<Sum>(at(taps.first));
    }
  }
  return sum;
}

struct Strips {
  funcs::ByteResize resize;
  ByteView x;
  ByteView out;  // From the first row and column of the tables.
  const Taps* row_taps;
  const Taps* column_taps;
  int64_t rows;
  int64_t strip_rows;
  Divisor<int64_t> channels;
  Divisor<int64_t> columns;
  Divisor<int64_t> bands;
  int64_t count;
};

template <class Sum>
__device__ Sum FinishFilter(const funcs::ByteResize& resize, Sum sum) {
  if constexpr (std::is_integral_v<Sum>) {
    if (!resize.has_whole_areas()) return resize.filter_descale()(sum);
  }
  return sum;
}

template <class Sum>
__device__ uint8_t FinishBlend(const funcs::ByteResize& resize, Sum sum, int64_t area) {
  if constexpr (std::is_integral_v<Sum>) {
    if (resize.has_whole_areas()) return funcs::MeanOfArea(resize, sum, area);
    return static_cast<uint8_t>(resize.blend_descale()(sum));
  } else {
    return funcs::RoundToByte(sum);
  }
}

template <class Sum>
__global__ void __launch_bounds__(kBlockThreads, 4) ResizeStrips(const Strips strips) {
  PT_SHARED(filtered, Sum[kBlockThreads]);
  for (const int64_t strip : BlockRange(strips.count)) {
    const auto [pixel, channel] = strips.channels.Divide(strip);
    const auto [image_band, column] = strips.columns.Divide(pixel);
    const auto [image, band] = strips.bands.Divide(image_band);
    const int64_t top = band * strips.strip_rows;
    const int64_t bottom = std::min(top + strips.strip_rows, strips.rows);
    const int64_t row = top + threadIdx.x;
    const Taps across = strips.column_taps[column];
    Taps down = row < bottom ? strips.row_taps[row] : Taps{};
    const int64_t area = (down.end - down.first) * (across.end - across.first);

    Sum sum = 0;
    const int64_t end = strips.row_taps[bottom - 1].end;
    for (int64_t y = strips.row_taps[top].first; y < end; y += kBlockThreads) {
      if (y + threadIdx.x < end) {
        const uint8_t* from = strips.x.at(image, y + threadIdx.x, 0, channel);
        const auto at = [&](int64_t i) { return __ldg(from + i * strips.x.pixel_stride); };
        Taps taps = across;
        filtered[threadIdx.x] = FinishFilter(strips.resize, Weigh(Sum{0}, taps, taps.end, at));
      }
      __syncthreads();
      sum = Weigh(sum, down, y + kBlockThreads, [&](int64_t i) { return filtered[i - y]; });
      __syncthreads();
    }
    if (row < bottom) {
      *strips.out.at(image, row, column, channel) = FinishBlend(strips.resize, sum, area);
    }
  }
}

}  // namespace

void ResizeWithLongTaps(const GPUContext& ctx, funcs::ByteResize resize, const ByteView& x,
                        const ByteView& out, const Window& window) {
  // That makes each weight 1.
  if (resize.has_whole_areas()) resize.height.precision = resize.width.precision = 0;
  const bool in_floats = resize.width.sampling == funcs::ByteSampling::kOpenCVArea;
  const auto strip_rows = static_cast<int64_t>(
      kBlockRows / std::clamp(resize.height.ratio, kBlockRows / kBlockThreads, kBlockRows));

  for (int64_t top = window.rows.begin; top < window.rows.end;) {
    const StretchTable rows(ctx, resize.height, {top, window.rows.end});
    const int64_t bands = CeilDiv(rows.size(), strip_rows);
    for (int64_t left = window.columns.begin; left < window.columns.end;) {
      const StretchTable columns(ctx, resize.width, {left, window.columns.end});
      Strips strips = {.resize = resize,
                       .x = x,
                       .out = out,
                       .row_taps = rows.data(),
                       .column_taps = columns.data(),
                       .rows = rows.size(),
                       .strip_rows = strip_rows,
                       .channels = Divisor<int64_t>(out.channels),
                       .columns = Divisor<int64_t>(columns.size()),
                       .bands = Divisor<int64_t>(bands),
                       .count = out.batch * bands * columns.size() * out.channels};
      strips.out.data = out.at(0, top, left, 0);
      Launch(ctx, in_floats ? ResizeStrips<float> : ResizeStrips<int64_t>,
             {BlocksFor(ctx, strips.count)}, strips);
      left += columns.size();
    }
    top += rows.size();
  }
}

}  // namespace pten::gpu
