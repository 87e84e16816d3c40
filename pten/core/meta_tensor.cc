#include "pten/core/meta_tensor.h"

#include "pten/core/check.h"

namespace pten {

// Both copy size by size. A shape has usually just been written so, and the wider loads of a whole
// copy would have to wait for those stores: a sixth of the time of a view.
void MetaTensor::set_dims(const DDim& dims) {
  numel_ = product(dims);
  const int rank = dims.size();
  dims_.resize(static_cast<size_t>(rank));
  strides_.resize(static_cast<size_t>(rank));
  int64_t stride = 1;
  for (int axis = rank - 1; axis >= 0; --axis) {
    const int64_t size = dims[axis];
    dims_[axis] = size;
    strides_[axis] = stride;
    if (size > 0) stride *= size;
  }
  contiguous_ = true;
}

void MetaTensor::set_dims(const DDim& dims, const DDim& strides) {
  const int rank = dims.size();
  PT_CHECK(strides.size() == rank, kInvalidArgument,
           "strides {} must have one entry for each axis of shape {}", strides, dims);
  numel_ = product(dims);
  dims_.resize(static_cast<size_t>(rank));
  strides_.resize(static_cast<size_t>(rank));
  bool dense = true;
  int64_t dense_stride = 1;
  for (int axis = rank - 1; axis >= 0; --axis) {
    const int64_t size = dims[axis];
    const int64_t stride = strides[axis];
    dims_[axis] = size;
    strides_[axis] = stride;
    dense &= size == 1 || stride == dense_stride;
    dense_stride *= size;
  }
  contiguous_ = dense || numel_ <= 0;
}

std::string MetaTensor::DebugString() const { return fmt::format("{}{}", dtype_, dims_); }

ByteRange SpanOf(const MetaTensor& meta) {
  if (meta.numel() <= 0) return {};
  bool overflow = false;
  const auto add = [&](int64_t& sum, int64_t term) {
    overflow |= __builtin_add_overflow(sum, term, &sum);
  };
  const auto times = [&](int64_t a, int64_t b) {
    overflow |= __builtin_mul_overflow(a, b, &a);
    return a;
  };

  int64_t begin = meta.offset();
  int64_t end = meta.offset();
  add(end, meta.is_contiguous() ? meta.numel() : 1);
  for (int axis = 0; axis < meta.rank() && !meta.is_contiguous(); ++axis) {
    const int64_t reach = times(meta.dims()[axis] - 1, meta.strides()[axis]);
    add(reach < 0 ? begin : end, reach);
  }
  const int64_t element_size = ElementSize(meta.dtype());
  const ByteRange span = {times(begin, element_size), times(end, element_size)};
  if (span.begin < 0) overflow |= span.end > INT64_MAX + span.begin;
  PT_CHECK(!overflow, kResourceExhausted, "a {} tensor with strides {} spans more than 2^63 bytes",
           meta, meta.strides());
  return span;
}

}  // namespace pten
