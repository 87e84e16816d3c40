// A batch of matrix products, in the form that a BLAS takes with the fewest calls and copies.
#pragma once

#include <cstdint>
#include <optional>

#include "pten/core/dense_tensor.h"
#include "pten/kernels/batches.h"

namespace pten {

// Rows of adjacent elements that begin `leading` apart, or if `transposed` such columns.
struct BlasLayout {
  bool transposed;
  int64_t leading;
};

// The shape of a matrix, and its strides in elements.
struct Matrix {
  // Its last two axes.
  static Matrix Of(const DenseTensor& tensor);

  Matrix Transposed() const { return {cols, rows, col_stride, row_stride}; }

  // Nothing if a BLAS cannot read it where it is.
  std::optional<BlasLayout> layout() const;

  int64_t rows, cols, row_stride, col_stride;
};

// Each matrix of the result is `x` times `y`, row-major and packed. These need not be the caller's
// factors: they may have taken in a batch axis, or be the transposes in the other order. If one is
// a vector, `x` is.
struct MatrixProducts {
  // The tensors have two axes or more, and are not empty.
  MatrixProducts(const DenseTensor& x_tensor, const DenseTensor& y_tensor);

  Matrix x, y;
  const void* x_data;
  const void* y_data;
  Batches batches;

 private:
  void FoldBatchIntoRows();
  void Transpose();
};

// Views of the operands, with two axes or more, whose matrix products are the result.
struct Factors {
  static Factors OfMatmul(const DenseTensor& x, const DenseTensor& y, bool transpose_x,
                          bool transpose_y);
  static Factors OfDot(const DenseTensor& x, const DenseTensor& y);

  DenseTensor x, y;
};

}  // namespace pten
