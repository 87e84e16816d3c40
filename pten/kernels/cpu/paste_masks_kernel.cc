// Most of the result is background, so it is made in tiles of adjacent bytes, whatever rows and
// masks those belong to. A tile is filled, and the boxes that cross it are painted while it is in
// the L1 cache. Each row of a mask is stretched to its box's width once.
#include <algorithm>
#include <array>
#include <cstring>
#include <optional>
#include <utility>

#include "pten/core/kernel_registry.h"
#include "pten/infermeta/detection.h"
#include "pten/kernels/cpu/engine/copy.h"
#include "pten/kernels/cpu/engine/halves.h"
#include "pten/kernels/cpu/engine/scratch_budget.h"
#include "pten/kernels/cpu/engine/streaming.h"
#include "pten/kernels/funcs/paste_masks.h"
#include "pten/kernels/scratch.h"

#define HWY_TARGET_INCLUDE "pten/kernels/cpu/engine/mask_rows-inl.h"
#include "pten/backends/cpu/simd.h"
#include HWY_TARGET_INCLUDE

namespace pten::cpu {
namespace {

// The most columns of a box that are tabled at once.
constexpr int64_t kWindowColumns = 1 << 15;

constexpr int64_t kThreadsBytes = 12 << 20;

// One thread's painter.
template <class Element, class T = ComputeType<Element>>
class MaskPainter {
 public:
  static int64_t ScratchBytes(int64_t width) {
    return std::min(width, kWindowColumns) * int64_t{sizeof(Taps) + kRows * sizeof(T)};
  }

  MaskPainter(const CPUContext& ctx, const funcs::PasteGeometry& geometry, const Element* masks,
              const T* boxes, std::optional<double> threshold, DataType result)
      : geometry_(geometry),
        masks_(masks),
        boxes_(boxes),
        threshold_(static_cast<T>(threshold.value_or(0))),
        result_size_(ElementSize(result)),
        mix_(PT_FOR_TARGET(ctx.simd_target(), RowMixer<T>)(threshold.has_value())),
        narrow_(HalfCodecFor(ctx.simd_target(), result).narrow),
        capacity_(std::min(geometry.cols.image, kWindowColumns)),
        taps_(ctx, capacity_),
        rows_(ctx, kRows * capacity_) {
    std::fill_n(Row(kZeros), capacity_, T{0});
  }

  // `tile` holds the elements [begin, end) of the result. Returns whether any box crosses it.
  bool Paint(int64_t begin, int64_t end, std::byte* tile) {
    const int64_t width = geometry_.cols.image;
    const int64_t plane = geometry_.rows.image * width;
    bool has_painted = false;
    for (int64_t mask = begin / plane; mask * plane < end; ++mask) {
      if (mask != mask_) Select(mask);
      const int64_t first = begin - mask * plane;
      const int64_t last = end - 1 - mask * plane;
      const int64_t bottom = std::min(box_.y.end(), last / width + 1);
      for (int64_t y = std::max(box_.y.begin(), first / width); y < bottom; ++y) {
        const int64_t right = std::min(box_.x.end(), last + 1 - y * width);
        for (int64_t x = std::max(box_.x.begin(), first - y * width); x < right;) {
          x += PaintRun(y, x, right, tile + (y * width + x - first) * result_size_);
          has_painted = true;
        }
      }
    }
    return has_painted;
  }

 private:
  using Taps = funcs::MaskTaps<T>;

  // Rows 0 and 1 are the last even and odd rows of the mask that were stretched.
  static constexpr int kZeros = 2;
  static constexpr int kMixed = 3;
  static constexpr int kRows = 4;

  T* Row(int i) const { return rows_.data() + i * capacity_; }

  void Select(int64_t mask) {
    mask_ = mask;
    box_ = {geometry_, boxes_ + 4 * mask};
    window_size_ = 0;
  }

  void StartWindow(int64_t x) {
    window_begin_ = x - (x - box_.x.begin()) % capacity_;
    window_size_ = std::min(capacity_, box_.x.end() - window_begin_);
    for (int64_t i = 0; i < window_size_; ++i) taps_[i] = box_.x.TapsAt(window_begin_ + i);
    stretched_ = {Taps::kPadding, Taps::kPadding};
  }

  const T* Stretched(int32_t row) {
    if (row == Taps::kPadding) return Row(kZeros);
    T* values = Row(row % 2);
    if (std::exchange(stretched_[row % 2], row) == row) return values;
    const Element* line = masks_ + mask_ * geometry_.mask_stride + row * geometry_.row_stride;
    const auto read = [line, stride = geometry_.col_stride](int32_t col) {
      return static_cast<T>(line[col * stride]);
    };
    for (int64_t i = 0; i < window_size_; ++i) values[i] = taps_[i].Blend(read);
    return values;
  }

  // From column `x` to `end`, or to the end of its window. Returns how many columns that is.
  int64_t PaintRun(int64_t y, int64_t x, int64_t end, std::byte* to) {
    if (x < window_begin_ || x >= window_begin_ + window_size_) StartWindow(x);
    const int64_t offset = x - window_begin_;
    const int64_t count = std::min(end - x, window_size_ - offset);
    const Taps taps = box_.y.TapsAt(y);
    std::byte* mixed = narrow_ != nullptr ? reinterpret_cast<std::byte*>(Row(kMixed)) : to;
    mix_(Stretched(taps.first) + offset, Stretched(taps.second) + offset, taps.fraction, threshold_,
         mixed, count);
    if (narrow_ != nullptr) {
      narrow_(reinterpret_cast<float*>(mixed), reinterpret_cast<uint16_t*>(to), count);
    }
    return count;
  }

  const funcs::PasteGeometry& geometry_;
  const Element* const masks_;
  const T* const boxes_;
  const T threshold_;
  const int64_t result_size_;
  void (*const mix_)(const T*, const T*, T, T, std::byte*, int64_t);
  const decltype(HalfCodec::narrow) narrow_;

  const int64_t capacity_;
  const Scratch<Taps> taps_;
  const Scratch<T> rows_;

  int64_t mask_ = -1;
  funcs::PastedBox<T> box_;
  int64_t window_begin_ = 0;
  int64_t window_size_ = 0;
  std::array<int32_t, 2> stretched_ = {};
};

// Writes the tiles [begin, end) of `out`. `paint` is as MaskPainter::Paint.
void WriteTiles(const CPUContext& ctx, const DenseTensor& out, bool background, int64_t begin,
                int64_t end, FunctionRef<bool(int64_t, int64_t, std::byte*)> paint) {
  const int64_t size = ElementSize(out.dtype());
  const int64_t tile = kTileBytes / size;
  std::optional<Streamer> streamer;
  if (IsWorthStreaming(ctx, out, {})) streamer.emplace(ctx.simd_target());
  alignas(kCacheLine) std::byte buffer[kTileBytes];
  bool is_blank = false;
  for (int64_t first = begin * tile; begin < end; ++begin, first += tile) {
    const int64_t count = std::min(tile, out.numel() - first);
    std::byte* to = out.unchecked_data() + first * size;
    if (streamer && count == tile) {
      if (!is_blank) std::memset(buffer, background, kTileBytes);
      is_blank = !paint(first, first + count, buffer);
      streamer->Copy(buffer, to, kTileBytes);
    } else {
      std::memset(to, background, static_cast<size_t>(count * size));
      paint(first, first + count, to);
    }
  }
}

}  // namespace

template <class Element, class Context>
void PasteMasksKernel(const Context& ctx, const DenseTensor& masks, const DenseTensor& boxes,
                      const IntArray& /*image_size*/, std::optional<double> threshold, int padding,
                      DenseTensor* out) {
  using T = ComputeType<Element>;
  ctx.Alloc(out);
  if (out->numel() == 0) return;
  const funcs::PasteGeometry geometry(masks.meta(), padding, out->meta());
  const bool background = threshold && 0 > static_cast<T>(*threshold);
  const int64_t tiles = CeilDiv(out->numel() * ElementSize(out->dtype()), kTileBytes);
  const int64_t thread_bytes = MaskPainter<Element>::ScratchBytes(geometry.cols.image);
  const int64_t grain =
      std::max(kGrainBytes / kTileBytes, GrainWithin(ctx, tiles, thread_bytes, kThreadsBytes));
  ctx.ParallelFor(tiles, grain, [&](int64_t begin, int64_t end) {
    MaskPainter<Element> painter(ctx, geometry, masks.strided_data<Element>(), boxes.data<T>(),
                                 threshold, out->dtype());
    WriteTiles(ctx, *out, background, begin, end, [&](int64_t first, int64_t stop, std::byte* to) {
      return painter.Paint(first, stop, to);
    });
  });
}

}  // namespace pten::cpu

PT_REGISTER_KERNEL(paste_masks, CPU, ALL_LAYOUT, pten::cpu::PasteMasksKernel, pten::FloatTypes) {
  using enum pten::DataType;
  kernel->InputAt(0).AcceptStrides();
  kernel->InputAt(1).SetDataType(kernel_key.dtype() == FLOAT64 ? FLOAT64 : FLOAT32);
}
