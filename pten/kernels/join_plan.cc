#include "pten/kernels/join_plan.h"

#include <cstdlib>
#include <optional>

#include "pten/infermeta/view.h"

namespace pten {
namespace {

// A smaller input stays in the cache, in whatever order it is read.
constexpr int64_t kWorthTransposing = 4096;

// Gives `band` the memory of `x`, unless that is irregular.
bool Attach(const DenseTensor& x, int64_t rows, Band* band) {
  int64_t row_stride = band->cols;
  int64_t col_stride = 1;
  if (!x.is_contiguous()) {
    const std::optional<DDim> strides = ReshapedStrides(x.meta(), {rows, band->cols});
    if (!strides) return false;
    if (rows > 1) row_stride = (*strides)[0];
    if (band->cols > 1) col_stride = (*strides)[1];
    const bool transposes =
        rows > 1 && row_stride != 0 && std::abs(row_stride) < std::abs(col_stride);
    if (transposes && x.numel() >= kWorthTransposing) return false;
    // It may be aligned only as its parts are, and those are evenly spaced only if it is packed.
    if (IsComplex(x.dtype()) && col_stride != 1) return false;
  }
  band->data = x.unchecked_data();
  band->row_stride = row_stride * ElementSize(x.dtype());
  band->col_stride = col_stride * ElementSize(x.dtype());
  return true;
}

// The part of `out` that `band` stands for, in the shape of its input.
DenseTensor TargetOf(const Band& band, const DDim& dims, int axis, DenseTensor out) {
  DDim strides = MetaTensor(out.dtype(), dims).strides();
  for (int outer = 0; outer < axis; ++outer) strides[outer] = out.strides()[outer];
  out.mutable_meta()->set_offset(out.meta().offset() + band.first);
  out.mutable_meta()->set_dims(dims, strides);
  return out;
}

}  // namespace

JoinPlan::JoinPlan(const std::vector<const DenseTensor*>& inputs, int axis,
                   const DenseTensor& out) {
  for (int outer = 0; outer < axis; ++outer) rows *= out.dims()[outer];
  bands.reserve(inputs.size());
  for (const DenseTensor* x : inputs) {
    if (x->numel() == 0) continue;
    Band& band = bands.emplace_back(Band{.first = cols, .cols = x->numel() / rows});
    if (!Attach(*x, rows, &band)) irregular.push_back({x, TargetOf(band, x->dims(), axis, out)});
    cols += band.cols;
  }
}

}  // namespace pten
