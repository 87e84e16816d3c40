// The inner loops of `pad`.
#include <span>

#include "pten/kernels/cpu/engine/blocks-inl.h"
#include "pten/kernels/cpu/engine/pad.h"

HWY_BEFORE_NAMESPACE();
namespace pten::cpu::HWY_NAMESPACE {

// Taking one piece through many rows keeps the choice of its width out of the loop.
template <int64_t kWidth = kVectorBytes>
void MoveThroughRows(RowPiece piece, const std::byte* const* sources, int64_t rows, Patch to) {
  if constexpr (kWidth > 1) {
    if (piece.bytes < kWidth) return MoveThroughRows<kWidth / 2>(piece, sources, rows, to);
  }
#pragma GCC unroll 2
  for (int64_t row = 0; row < rows; ++row) {
    MoveRun<kWidth>(sources[row] + piece.from, to.at(row) + piece.to, piece.bytes);
  }
}

// A long piece aligns its stores, which the margin before it has skewed.
HWY_INLINE void MovePiece(const std::byte* from, std::byte* to, int64_t bytes) {
  if (bytes <= 4 * kCacheLine) return MoveRun(from, to, bytes);
  ForEachBlock<1, kCacheLine>(to, bytes, [=](int64_t i) HWY_ATTR {
    Prefetch(from + i, kStoreAhead);
    Prefetch(to + i, kStoreAhead);
    MoveRun(from + i, to + i, kCacheLine);
  });
}

// `sources` and `constants` each have a pointer for each row. Short rows are written a piece at a
// time, and long ones in the order of memory.
inline void PadRows(std::span<const RowPiece> pieces, const std::byte* const* sources,
                    const std::byte* const* constants, int64_t rows, std::byte* to,
                    int64_t row_bytes) {
  if (row_bytes <= 3 * kCacheLine) {
    for (const RowPiece& piece : pieces) {
      MoveThroughRows(piece, piece.is_constant ? constants : sources, rows, {to, row_bytes});
    }
    return;
  }
  for (int64_t row = 0; row < rows; ++row, to += row_bytes) {
    for (const RowPiece& piece : pieces) {
      const std::byte* const source = (piece.is_constant ? constants : sources)[row];
      MovePiece(source + piece.from, to + piece.to, piece.bytes);
    }
  }
}

}  // namespace pten::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
