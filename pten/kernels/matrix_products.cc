#include "pten/kernels/matrix_products.h"

#include <utility>

#include "pten/kernels/views.h"

namespace pten {
namespace {

std::optional<int64_t> LeadingOfRows(const Matrix& matrix) {
  if (matrix.cols > 1 && matrix.col_stride != 1) return std::nullopt;
  if (matrix.rows == 1) return matrix.cols;
  return matrix.row_stride >= matrix.cols ? std::optional(matrix.row_stride) : std::nullopt;
}

DenseTensor AsColumns(DenseTensor vectors) {
  DDim dims = vectors.dims();
  DDim strides = vectors.strides();
  dims.push_back(1);
  strides.push_back(0);
  vectors.mutable_meta()->set_dims(dims, strides);
  return vectors;
}

DenseTensor Transposed(const DenseTensor& matrices) {
  const int last = matrices.dims().size() - 1;
  return MovedAxis(matrices, last, last - 1);
}

}  // namespace

Matrix Matrix::Of(const DenseTensor& tensor) {
  // An axis of size 1 may have any stride.
  const auto stride = [&](int axis) {
    return tensor.dims().at(axis) > 1 ? tensor.strides().at(axis) : 0;
  };
  return {tensor.dims().at(-2), tensor.dims().at(-1), stride(-2), stride(-1)};
}

std::optional<BlasLayout> Matrix::layout() const {
  if (const auto leading = LeadingOfRows(*this)) return BlasLayout{false, *leading};
  if (const auto leading = LeadingOfRows(Transposed())) return BlasLayout{true, *leading};
  return std::nullopt;
}

MatrixProducts::MatrixProducts(const DenseTensor& x_tensor, const DenseTensor& y_tensor)
    : x(Matrix::Of(x_tensor)),
      y(Matrix::Of(y_tensor)),
      x_data(x_tensor.unchecked_data()),
      y_data(y_tensor.unchecked_data()),
      batches(x_tensor, y_tensor, x.rows * y.cols) {
  FoldBatchIntoRows();
  // A result that is a vector has the memory of its transpose, so the other factor may fold.
  if (x.rows == 1 || y.cols == 1) {
    Transpose();
    FoldBatchIntoRows();
  }
  if (y.cols == 1) Transpose();
}

// Matrices that follow one another, and meet the same `y`, are one taller matrix.
void MatrixProducts::FoldBatchIntoRows() {
  const auto [size, step] = batches.innermost();
  if (size == 1 || step.y != 0 || (x.rows > 1 && step.x != x.rows * x.row_stride)) return;
  const Matrix taller = {x.rows * size, x.cols, x.rows > 1 ? x.row_stride : step.x, x.col_stride};
  if (!taller.layout()) return;
  x = taller;
  batches.TakeInnermost();
}

void MatrixProducts::Transpose() {
  x = std::exchange(y, x.Transposed()).Transposed();
  std::swap(x_data, y_data);
  batches.SwapInputs();
}

Factors Factors::OfMatmul(const DenseTensor& x, const DenseTensor& y, bool transpose_x,
                          bool transpose_y) {
  const auto matrices = [](const DenseTensor& tensor, bool transpose, bool is_row) {
    const bool is_vector = tensor.dims().size() == 1;
    const DenseTensor view = is_vector ? AsColumns(tensor) : tensor;
    return (is_vector ? is_row : transpose) ? Transposed(view) : view;
  };
  return {matrices(x, transpose_x, /*is_row=*/true), matrices(y, transpose_y, /*is_row=*/false)};
}

Factors Factors::OfDot(const DenseTensor& x, const DenseTensor& y) {
  return {Transposed(AsColumns(x)), AsColumns(y)};
}

}  // namespace pten
