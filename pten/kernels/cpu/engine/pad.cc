#include "pten/kernels/cpu/engine/pad.h"

#include <absl/container/fixed_array.h>
#include <absl/container/inlined_vector.h>

#include <algorithm>
#include <cstring>
#include <optional>
#include <span>
#include <utility>

#include "pten/kernels/cpu/engine/copy.h"
#include "pten/kernels/cpu/engine/streamed_copy.h"
#include "pten/kernels/views.h"

#define HWY_TARGET_INCLUDE "pten/kernels/cpu/engine/pad-inl.h"
#include "pten/backends/cpu/simd.h"
#include HWY_TARGET_INCLUDE

namespace pten::cpu {
namespace {

// A wider margin is faster as a strided copy, which has vector loops for it.
constexpr int64_t kMostPixels = 16;

// One thread writes a whole row.
constexpr int64_t kLongestRow = kGrainBytes / 2;

constexpr int64_t kNoSource = -1;

// The index of the input that `index` of the result repeats, along one axis.
int64_t SourceOf(int64_t index, int64_t before, int64_t size, PadMode mode) {
  const int64_t i = index - before;
  if (i >= 0 && i < size) [[likely]]
    return i;
  if (mode == PadMode::kConstant) return kNoSource;
  if (mode == PadMode::kReflect) return i < 0 ? -i : 2 * (size - 1) - i;
  if (mode == PadMode::kReplicate) return i < 0 ? 0 : size - 1;
  return (i % size + size) % size;
}

// Whether the axes from `first` on have no gaps.
bool IsPackedFrom(const DenseTensor& x, int first) {
  int64_t stride = 1;
  for (int axis = x.dims().size() - 1; axis >= first; stride *= x.dims()[axis--]) {
    if (x.dims()[axis] > 1 && x.strides()[axis] != stride) return false;
  }
  return true;
}

using Pieces = absl::InlinedVector<RowPiece, 2 * kMostPixels + 1>;

// Of a row along `axis`, from left to right. There are none if the rows do not suit.
Pieces PiecesFor(const DenseTensor& x, const Padding& padding, int axis, const DenseTensor& out) {
  if (axis < 1 || x.numel() == 0 || !out.is_contiguous() || !IsPackedFrom(x, axis)) return {};
  int64_t pixel = ElementSize(x.dtype());
  for (int inner = axis + 1; inner < x.dims().size(); ++inner) pixel *= x.dims()[inner];
  const int64_t width = out.dims()[axis];
  const int64_t left = std::max<int64_t>(padding.before[axis], 0);
  const int64_t right = width - std::max<int64_t>(padding.after[axis], 0);
  const bool is_constant = padding.mode == PadMode::kConstant;
  if (width * pixel > kLongestRow || left == right) return {};
  if (!is_constant && std::max(left, width - right) > kMostPixels) return {};

  Pieces pieces;
  const int64_t cropped = left - padding.before[axis];
  const auto add_margin = [&](int64_t begin, int64_t end) {
    if (is_constant && end > begin)
      pieces.push_back({0, begin * pixel, (end - begin) * pixel, true});
    for (int64_t col = begin; !is_constant && col < end; ++col) {
      const int64_t source = SourceOf(col, padding.before[axis], x.dims()[axis], padding.mode);
      pieces.push_back({(source - cropped) * pixel, col * pixel, pixel});
    }
  };
  add_margin(0, left);
  pieces.push_back({0, left * pixel, (right - left) * pixel});
  add_margin(right, width);
  return pieces;
}

void FillWith(const Scalar& value, DataType dtype, std::span<std::byte> bytes) {
  VisitDataType(dtype, [&]<class T>(TypeTag<T>) {
    const T element = value.to<T>();
    std::memcpy(bytes.data(), &element, sizeof(T));
  });
  for (size_t done = SizeOf(dtype); done < bytes.size(); done *= 2) {
    std::memcpy(&bytes[done], bytes.data(), std::min(done, bytes.size() - done));
  }
}

// The source of the middle of each row of the result, from row `first` on.
class RowFinder {
 public:
  // `axis` is the last of those that number the rows.
  RowFinder(const DenseTensor& x, const Padding& padding, const DDim& dims, int axis,
            const std::byte* constant, int64_t first)
      : x_(x), padding_(padding), dims_(dims), axis_(axis), constant_(constant), index_(dims) {
    origin_ += std::max<int64_t>(-padding.before[axis + 1], 0) * ByteStride(x, axis + 1);
    for (int a = axis; a >= 0; first /= dims[a--]) index_[a] = first % dims[a];
    FindPlane();
  }

  void Take(int64_t count, const std::byte** rows) {
    const int64_t before = padding_.before[axis_];
    const int64_t size = x_.dims()[axis_];
    const int64_t stride = ByteStride(x_, axis_);
    while (count > 0) {
      if (index_[axis_] == dims_[axis_]) NextPlane();
      const int64_t begin = index_[axis_];
      const int64_t end = std::min(dims_[axis_], begin + count);
      for (int64_t i = begin; i < end; ++i) {
        const int64_t source = SourceOf(i, before, size, padding_.mode);
        *rows++ = plane_ == nullptr || source == kNoSource ? constant_ : plane_ + source * stride;
      }
      index_[axis_] = end;
      count -= end - begin;
    }
  }

 private:
  void NextPlane() {
    for (int a = axis_; index_[a] == dims_[a]; ++index_[--a]) index_[a] = 0;
    FindPlane();
  }

  void FindPlane() {
    int64_t offset = 0;
    plane_ = nullptr;
    for (int a = 0; a < axis_; ++a) {
      const int64_t source = SourceOf(index_[a], padding_.before[a], x_.dims()[a], padding_.mode);
      if (source == kNoSource) return;
      offset += source * x_.strides()[a];
    }
    plane_ = origin_ + offset * element_size_;
  }

  const DenseTensor& x_;
  const Padding& padding_;
  const DDim& dims_;
  const int axis_;
  const std::byte* const constant_;
  const std::byte* origin_ = x_.unchecked_data();
  const int64_t element_size_ = ElementSize(x_.dtype());
  DDim index_;
  const std::byte* plane_ = nullptr;  // Null in a constant margin.
};

}  // namespace

void Pad(const CPUContext& ctx, const DenseTensor& x, const Padding& padding,
         const DenseTensor& out) {
  if (out.numel() == 0) return;
  int axis = x.dims().size() - 1;
  while (axis >= 0 && padding.before[axis] == 0 && padding.after[axis] == 0) --axis;
  const Pieces pieces = PiecesFor(x, padding, axis, out);
  if (pieces.empty()) return PadByCopies(ctx, x, padding, out);

  const int64_t row_bytes = pieces.back().to + pieces.back().bytes;
  const bool is_constant = padding.mode == PadMode::kConstant;
  absl::FixedArray<std::byte, 1024> constant(is_constant ? static_cast<size_t>(row_bytes) : 0);
  if (is_constant) FillWith(padding.value, x.dtype(), constant);

  constexpr int64_t kBatch = 64;
  const std::byte* constants[kBatch];
  std::fill_n(constants, kBatch, constant.data());

  const auto pad_rows = PT_FOR_TARGET(ctx.simd_target(), PadRows);
  std::byte* const result = out.unchecked_data();
  const int64_t count = out.numel() * ElementSize(out.dtype()) / row_bytes;
  const bool streams = row_bytes <= kTileBytes && IsWorthStreamingCopy(ctx, out);
  const int64_t batch = streams ? std::min(kBatch, kTileBytes / row_bytes) : kBatch;
  ctx.ParallelFor(count, kLongestRow / row_bytes, [&](int64_t begin, int64_t end) {
    std::optional<Streamer> streamer;
    if (streams) streamer.emplace(ctx.simd_target());
    alignas(kCacheLine) std::byte buffer[kTileBytes];
    const std::byte* sources[kBatch];
    RowFinder finder(x, padding, out.dims(), axis - 1, constant.data(), begin);
    for (int64_t top = begin; top < end; top += batch) {
      const int64_t rows = std::min(batch, end - top);
      std::byte* const to = result + top * row_bytes;
      const bool is_buffered = streamer && Streamer::Suits(to, rows * row_bytes);
      finder.Take(rows, sources);
      pad_rows(pieces, sources, constants, rows, is_buffered ? buffer : to, row_bytes);
      if (is_buffered) streamer->Copy(buffer, to, rows * row_bytes);
    }
  });
}

}  // namespace pten::cpu
