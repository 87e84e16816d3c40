// The inner loops of the strided copy, for elements of kSize bytes.
#include <algorithm>
#include <cstdlib>

#include "pten/core/ceil_div.h"
#include "pten/kernels/cpu/engine/bytes-inl.h"
#include "pten/kernels/cpu/engine/copy.h"

HWY_BEFORE_NAMESPACE();
namespace pten::cpu::HWY_NAMESPACE {

inline constexpr int64_t kAliasingStride = 512;
inline constexpr int64_t kLongRun = 512;

inline void CopyRows(Patch from, Patch to, int64_t rows, int64_t row_bytes) {
  for (int64_t row = 0; row < rows; ++row) MoveRun(from.at(row), to.at(row), row_bytes);
}

template <int64_t kSize>
void CopyAnyStrides(Patch from, Patch to, Extent extent) {
  for (int64_t row = 0; row < extent.rows; ++row) {
    const std::byte* source = from.at(row);
    std::byte* target = to.at(row);
#pragma GCC unroll 4
    for (int64_t col = 0; col < extent.cols; ++col) {
      Move<kSize>(source + col * from.col_stride, target + col * to.col_stride);
    }
  }
}

// With the step a constant, the compiler turns the loop into loads and shuffles.
template <int64_t kSize, int64_t kStep>
void CopyWithStep(Patch from, Patch to, Extent extent) {
  for (int64_t row = 0; row < extent.rows; ++row) {
    const std::byte* HWY_RESTRICT source = from.at(row);
    std::byte* HWY_RESTRICT target = to.at(row);
    for (int64_t col = 0; col < extent.cols; ++col) {
      Move<kSize>(source + col * kStep * kSize, target + col * kSize);
    }
  }
}

template <int64_t kSize>
void FillRows(Patch from, Patch to, Extent extent) {
  using Word = hwy::UnsignedFromSize<std::min<int64_t>(kSize, 8)>;
  const hn::ScalableTag<Word> d;
  const int64_t bytes = extent.cols * kSize;
  if (!kHasVectors || kSize > 8 || bytes < kVectorBytes)
    return CopyAnyStrides<kSize>(from, to, extent);
  for (int64_t row = 0; row < extent.rows; ++row) {
    Word value;
    std::memcpy(&value, from.at(row), sizeof(value));
    const auto vector = hn::Set(d, value);
    std::byte* target = to.at(row);
#pragma GCC unroll 4
    for (int64_t i = 0; i < bytes - kVectorBytes; i += kVectorBytes) {
      hn::StoreU(vector, d, As<Word>(target + i));
    }
    hn::StoreU(vector, d, As<Word>(target + bytes - kVectorBytes));
  }
}

// The first row of `to`, which is packed, into the others. Short rows double until a run is long.
inline void RepeatFirstRow(Patch to, int64_t rows) {
  const int64_t total = rows * to.row_stride;
  int64_t run = to.row_stride;
  for (int64_t done = run; done < total; done += run) {
    if (run < kLongRun) run = done;
    MoveRun(to.data, to.data + done, std::min(run, total - done));
  }
}

// Rows that are pixels of a few bytes, into packed pixels: a flip, RGB to BGR, dropping alpha. One
// shuffle moves as many as fit in 16 bytes. Returns how many rows it did, from the first.
template <int64_t kSize>
int64_t ShufflePixels(Patch from, Patch to, Extent extent) {
  constexpr int64_t kWindow = 16;
  const int64_t pixel_bytes = extent.cols * kSize;
  const int64_t pixel_reach = (extent.cols - 1) * from.col_stride;
  const int64_t room = kWindow - kSize - std::abs(pixel_reach);
  if (!kHasVectors || pixel_bytes > kWindow || room < 0 || from.row_stride == 0) return 0;
  const int64_t pixels = std::min(kWindow / pixel_bytes, 1 + room / std::abs(from.row_stride));

  // The window points the way that the rows go, so only the last rows lack room for it.
  const int64_t window = from.row_stride > 0 ? std::min<int64_t>(pixel_reach, 0)
                                             : std::max<int64_t>(pixel_reach, 0) + kSize - kWindow;
  uint8_t indices[kWindow] = {};
  uint8_t* index = indices;
  for (int64_t row = 0; row < pixels; ++row) {
    for (int64_t col = 0; col < extent.cols; ++col) {
      const int64_t first = row * from.row_stride + col * from.col_stride - window;
      for (int64_t byte = 0; byte < kSize; ++byte) *index++ = static_cast<uint8_t>(first + byte);
    }
  }

  const hn::CappedTag<uint8_t, kWindow> d;
  const auto pattern = hn::LoadU(d, indices);
  const int64_t margin = CeilDiv(kWindow, std::min(pixel_bytes, std::abs(from.row_stride)));
  int64_t row = 0;
#pragma GCC unroll 4
  for (; row < extent.rows - margin; row += pixels) {
    const auto bytes = hn::LoadU(d, As<uint8_t>(from.at(row) + window));
    hn::StoreU(hn::TableLookupBytes(bytes, pattern), d, As<uint8_t>(to.at(row)));
  }
  return row;
}

// kCols planes into packed pixels, as from CHW to HWC.
template <int64_t kSize, int64_t kCols>
void Interleave(Patch from, Patch to, int64_t rows) {
  const std::byte* HWY_RESTRICT source = from.data;
  std::byte* HWY_RESTRICT target = to.data;
#pragma omp simd
  for (int64_t row = 0; row < rows; ++row) {
    for (int64_t col = 0; col < kCols; ++col) {
      Move<kSize>(source + row * kSize + col * from.col_stride,
                  target + (row * kCols + col) * kSize);
    }
  }
}

// 16 bytes down the first column of each square that a vector spans.
template <class D, class T = hn::TFromD<D>>
HWY_INLINE hn::Vec<D> LoadDownSquares(D d, Patch from) {
  if constexpr (hn::MaxLanes(D()) * sizeof(T) <= 16) {
    return hn::LoadU(d, As<T>(from.data));
  } else {
    const hn::Half<D> half;
    const Patch right = from.Sub(0, static_cast<int64_t>(hn::Lanes(half)));
    return Combine(d, LoadDownSquares(half, right), LoadDownSquares(half, from));
  }
}

// Transposes squares with sides of 16 bytes, as many abreast as make kBytes. Their source is packed
// down the rows.
template <int64_t kSize, int64_t kBytes = 16>
HWY_INLINE void TransposeSquare([[maybe_unused]] Patch from, [[maybe_unused]] Patch to) {
#if HWY_TARGET != HWY_SCALAR
  using T = hwy::UnsignedFromSize<kSize>;
  constexpr int64_t kSide = 16 / kSize;
  const hn::FixedTag<T, kBytes / kSize> d;
  hn::Vec<decltype(d)> lines[kSide];
  for (int64_t i = 0; i < kSide; ++i) lines[i] = LoadDownSquares(d, from.Sub(0, i));
  TransposeBlocks(d, lines);
  for (int64_t i = 0; i < kSide; ++i) hn::StoreU(lines[i], d, As<T>(to.at(i)));
#endif
}

// Transposes the part of the extent that whole squares cover, and returns that part.
template <int64_t kSize>
Extent TransposeSquares(Patch from, Patch to, Extent extent) {
  if constexpr (!kHasVectors || kSize == 16) {
    return {};
  } else {
    constexpr int64_t kSide = 16 / kSize;
    const Extent covered = {extent.rows / kSide * kSide, extent.cols / kSide * kSide};
    // Lines at such a stride compete for a few sets of the L1 cache, and would be evicted before
    // all their squares had been read or written. So each side goes line by line, through a buffer.
    if (from.col_stride % kAliasingStride == 0 && covered.cols > 0) {
      alignas(kCacheLine) std::byte buffer[kTileBytes];
      const Patch packed = {buffer, covered.cols * kSize, kSize};
      for (int64_t col = 0; col < covered.cols; col += kSide) {
        for (int64_t row = 0; row < covered.rows; row += kSide) {
          TransposeSquare<kSize>(from.Sub(row, col), packed.Sub(row, col));
        }
      }
      CopyRows(packed, to, covered.rows, packed.row_stride);
      return covered;
    }
    // Stores limit the speed, so two squares share them. Those of bytes have too many shuffles.
    constexpr int64_t kPair = kSize > 1 && kVectorBytes >= 32 ? 32 : 16;
    for (int64_t row = 0; row < covered.rows; row += kSide) {
      int64_t col = 0;
      for (; col + kPair / kSize <= covered.cols; col += kPair / kSize) {
        TransposeSquare<kSize, kPair>(from.Sub(row, col), to.Sub(row, col));
      }
      if (col < covered.cols) TransposeSquare<kSize>(from.Sub(row, col), to.Sub(row, col));
    }
    return covered;
  }
}

// The source is packed down the rows, and the target along the columns.
template <int64_t kSize>
void Transpose(Patch from, Patch to, Extent extent) {
  if (to.row_stride == extent.cols * kSize) {
    if (extent.cols == 2) return Interleave<kSize, 2>(from, to, extent.rows);
    if (extent.cols == 3) return Interleave<kSize, 3>(from, to, extent.rows);
    if (extent.cols == 4) return Interleave<kSize, 4>(from, to, extent.rows);
  }
  const Extent done = TransposeSquares<kSize>(from, to, extent);
  if (done.cols < extent.cols) {
    CopyAnyStrides<kSize>(from.Sub(0, done.cols), to.Sub(0, done.cols),
                          {done.rows, extent.cols - done.cols});
  }
  if (done.rows < extent.rows) {
    CopyAnyStrides<kSize>(from.Sub(done.rows, 0), to.Sub(done.rows, 0),
                          {extent.rows - done.rows, extent.cols});
  }
}

template <int64_t kSize>
void CopyPatch(Patch from, Patch to, Extent extent) {
  if (to.col_stride != kSize) return CopyAnyStrides<kSize>(from, to, extent);
  if (to.row_stride == extent.cols * kSize) {
    if (from.row_stride == 0 && extent.rows > extent.cols) {
      CopyAnyStrides<kSize>(from, to, {1, extent.cols});
      return RepeatFirstRow(to, extent.rows);
    }
    const int64_t done = ShufflePixels<kSize>(from, to, extent);
    if (done >= extent.rows) return;
    from = from.Sub(done, 0);
    to = to.Sub(done, 0);
    extent.rows -= done;
  }
  if (from.col_stride == kSize) return CopyRows(from, to, extent.rows, extent.cols * kSize);
  constexpr int64_t kWorthVectorising = 8;
  if (extent.cols >= kWorthVectorising) {
    if (from.col_stride == 0) return FillRows<kSize>(from, to, extent);
    if (from.col_stride == -kSize) return CopyWithStep<kSize, -1>(from, to, extent);
    if (from.col_stride == 2 * kSize) return CopyWithStep<kSize, 2>(from, to, extent);
    if (from.col_stride == 3 * kSize) return CopyWithStep<kSize, 3>(from, to, extent);
    if (from.col_stride == 4 * kSize) return CopyWithStep<kSize, 4>(from, to, extent);
  }
  if (from.row_stride == kSize) return Transpose<kSize>(from, to, extent);
  CopyAnyStrides<kSize>(from, to, extent);
}

}  // namespace pten::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
