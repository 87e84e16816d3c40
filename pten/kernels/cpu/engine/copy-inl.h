// The inner loops of the strided copy, for elements of kSize bytes.
#include <array>

#include "pten/kernels/cpu/engine/bytes-inl.h"
#include "pten/kernels/cpu/engine/tiles.h"

HWY_BEFORE_NAMESPACE();
namespace pten::cpu::HWY_NAMESPACE {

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
  for (int64_t row = 0; row < extent.rows; ++row) {
    std::array<std::byte, kSize> value;
    Move<kSize>(from.at(row), value.data());
    std::byte* target = to.at(row);
    for (int64_t col = 0; col < extent.cols; ++col) Move<kSize>(value.data(), target + col * kSize);
  }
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

// Transposes the part of the extent that whole 16-byte squares cover, and returns that part.
template <int64_t kSize>
Extent TransposeSquares([[maybe_unused]] Patch from, [[maybe_unused]] Patch to,
                        [[maybe_unused]] Extent extent) {
#if HWY_TARGET != HWY_SCALAR
  if constexpr (kHasVectors && kSize < 16) {
    using T = hwy::UnsignedFromSize<kSize>;
    constexpr int64_t kSide = 16 / kSize;
    const hn::Full128<T> d;
    const Extent covered = {extent.rows / kSide * kSide, extent.cols / kSide * kSide};
    for (int64_t row = 0; row < covered.rows; row += kSide) {
      for (int64_t col = 0; col < covered.cols; col += kSide) {
        hn::Vec<decltype(d)> lines[kSide];
        for (int64_t i = 0; i < kSide; ++i) lines[i] = hn::LoadU(d, As<T>(from.at(row, col + i)));
          // Riffling the top half with the bottom, log2(side) times, transposes a square.
#pragma GCC unroll 4
        for (int64_t round = 1; round < kSide; round *= 2) {
          hn::Vec<decltype(d)> riffled[kSide];
          for (int64_t i = 0; i < kSide / 2; ++i) {
            riffled[2 * i] = hn::InterleaveLower(d, lines[i], lines[i + kSide / 2]);
            riffled[2 * i + 1] = hn::InterleaveUpper(d, lines[i], lines[i + kSide / 2]);
          }
          for (int64_t i = 0; i < kSide; ++i) lines[i] = riffled[i];
        }
        for (int64_t i = 0; i < kSide; ++i) hn::StoreU(lines[i], d, As<T>(to.at(row + i, col)));
      }
    }
    return covered;
  }
#endif
  return {};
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
  const auto part = [](Patch patch, int64_t row, int64_t col) {
    return Patch{patch.at(row, col), patch.row_stride, patch.col_stride};
  };
  if (done.cols < extent.cols) {
    CopyAnyStrides<kSize>(part(from, 0, done.cols), part(to, 0, done.cols),
                          {done.rows, extent.cols - done.cols});
  }
  if (done.rows < extent.rows) {
    CopyAnyStrides<kSize>(part(from, done.rows, 0), part(to, done.rows, 0),
                          {extent.rows - done.rows, extent.cols});
  }
}

template <int64_t kSize>
void CopyPatch(Patch from, Patch to, Extent extent) {
  if (to.col_stride != kSize) return CopyAnyStrides<kSize>(from, to, extent);
  if (from.col_stride == kSize) {
    for (int64_t row = 0; row < extent.rows; ++row) {
      MoveRun(from.at(row), to.at(row), extent.cols * kSize);
    }
    return;
  }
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
