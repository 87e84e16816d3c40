#include "pten/infermeta/shape.h"

#include <algorithm>
#include <bitset>

#include "pten/core/check.h"

namespace pten {
namespace {

// An empty or broadcast axis may have any size, and each view of it takes memory.
constexpr int64_t kMostViews = 1 << 22;

void CheckViewCount(int64_t count) {
  PT_CHECK(count <= kMostViews, kResourceExhausted,
           "the result must be at most 2^22 tensors, but would be {}", count);
}

// `length` indices of `axis` from `first`.
MetaTensor Narrowed(MetaTensor x, int axis, int64_t first, int64_t length) {
  DDim dims = x.dims();
  dims[axis] = length;
  x.set_dims(dims, x.strides());
  x.set_offset(x.numel() > 0 ? x.offset() + first * x.strides()[axis] : 0);
  return x;
}

MetaTensor WithoutAxes(const MetaTensor& x, std::bitset<kMaxRank> dropped) {
  if (dropped.none()) return x;
  DDim dims;
  DDim strides;
  for (int axis = 0; axis < x.rank(); ++axis) {
    if (dropped[static_cast<size_t>(axis)]) continue;
    dims.push_back(x.dims()[axis]);
    strides.push_back(x.strides()[axis]);
  }
  MetaTensor view;
  view.set_dtype(x.dtype());
  view.set_dims(dims, strides);
  view.set_offset(x.offset());
  return view;
}

void Insert(int position, int64_t value, DDim* values) {
  values->push_back(value);
  std::rotate(values->begin() + position, values->end() - 1, values->end());
}

std::vector<int64_t> EqualSizes(int64_t num, int64_t size) {
  PT_CHECK(num > 0, kInvalidArgument, "num_or_sections must be positive, but is {}", num);
  PT_CHECK(size == kUnknownDim || size % num == 0, kInvalidArgument,
           "num_or_sections {} must divide the size of the axis, which is {}", num, size);
  CheckViewCount(num);
  return std::vector(static_cast<size_t>(num), size == kUnknownDim ? kUnknownDim : size / num);
}

std::vector<int64_t> ListedSizes(const IntArray& sections, int64_t size) {
  PT_CHECK(!sections.empty(), kInvalidArgument, "num_or_sections must not be empty");
  std::vector<int64_t> sizes = sections.GetData();
  int64_t* inferred = nullptr;
  __int128_t rest = size;
  for (size_t i = 0; i < sizes.size(); ++i) {
    if (!sections.known(i)) {
      sizes[i] = kUnknownDim;
    } else if (sizes[i] >= 0) {
      rest -= sizes[i];
    } else {
      PT_CHECK(sizes[i] == -1 && inferred == nullptr, kInvalidArgument,
               "num_or_sections {} may have one -1, and no other negative size", sections);
      inferred = &sizes[i];
    }
  }
  if (size == kUnknownDim || !sections.all_known()) return sizes;
  PT_CHECK(inferred != nullptr ? rest >= 0 : rest == 0, kInvalidArgument,
           "num_or_sections {} must add up to the size of the axis, which is {}", sections, size);
  if (inferred != nullptr) *inferred = static_cast<int64_t>(rest);
  return sizes;
}

}  // namespace

void SqueezeInferMeta(const MetaTensor& x, const IntArray& axis, MetaTensor* out) {
  PT_CHECK(axis.all_known(), kInvalidArgument, "axis must be known to infer a shape");
  std::bitset<kMaxRank> dropped;
  for (int i = 0; axis.empty() && i < x.rank(); ++i) {
    dropped[static_cast<size_t>(i)] = x.dims()[i] == 1;
  }
  for (const int64_t named : axis) {
    if (x.rank() == 0 && (named == 0 || named == -1)) continue;
    const int i = NormalizeAxis(named, x.rank());
    dropped[static_cast<size_t>(i)] = x.dims()[i] == 1 || x.dims()[i] == kUnknownDim;
  }
  *out = WithoutAxes(x, dropped);
}

void UnsqueezeInferMeta(const MetaTensor& x, const IntArray& axis, MetaTensor* out) {
  DDim dims = x.dims();
  DDim strides = x.strides();
  for (const int64_t named : axis) {
    const int position = axis.all_known() ? NormalizeAxis(named, dims.size() + 1) : 0;
    // The stride is never used. This one is what a contiguous tensor would have.
    const bool is_last = position == dims.size() || x.numel() <= 0;
    Insert(position, is_last ? 1 : dims[position] * strides[position], &strides);
    Insert(position, 1, &dims);
  }
  if (!axis.all_known()) std::ranges::fill(dims, kUnknownDim);
  out->set_dtype(x.dtype());
  if (axis.empty()) out->set_layout(x.layout());
  out->set_dims(dims, strides);
  out->set_offset(x.offset());
}

void FlattenInferMeta(const MetaTensor& x, int start_axis, int stop_axis, MetaTensor* out) {
  DDim all = x.dims();
  if (x.rank() == 0) all.push_back(1);
  const int first = NormalizeAxis(start_axis, all.size());
  const int last = NormalizeAxis(stop_axis, all.size());
  PT_CHECK(first <= last, kInvalidArgument,
           "start_axis {} must not come after stop_axis {} in x of shape {}", start_axis, stop_axis,
           x.dims());
  DDim dims;
  for (int axis = 0; axis < all.size(); ++axis) {
    if (axis <= first || axis > last) dims.push_back(all[axis]);
  }
  dims[first] = product(DDim(all.begin() + first, static_cast<size_t>(last - first) + 1));
  *out = MetaTensor(x.dtype(), dims);
}

void SelectInferMeta(const MetaTensor& x, int axis, int64_t index, MetaTensor* out) {
  const int along = NormalizeAxis(axis, x.rank());
  const int64_t size = x.dims()[along];
  PT_CHECK(size == kUnknownDim || (index >= -size && index < size), kOutOfRange,
           "index {} is out of range for axis {} of size {}", index, along, size);
  const int64_t first = size == kUnknownDim ? 0 : index + (index < 0 ? size : 0);
  *out = WithoutAxes(Narrowed(x, along, first, 1), 1U << along);
}

void SplitInferMeta(const MetaTensor& x, const NumOrSections& num_or_sections, const IntArray& axis,
                    std::vector<MetaTensor>* out) {
  PT_CHECK(axis.size() == 1, kInvalidArgument, "axis must be one number, but is {}", axis);
  const int along = NormalizeAxis(axis.all_known() ? axis[0] : 0, x.rank());
  const int64_t size = axis.all_known() ? x.dims()[along] : kUnknownDim;
  const IntArray& values = num_or_sections.values();
  const std::vector<int64_t> sizes =
      num_or_sections.is_num() ? EqualSizes(values[0], size) : ListedSizes(values, size);
  if (!axis.all_known()) {
    return out->assign(sizes.size(), {x.dtype(), DDim::Filled(x.rank(), kUnknownDim), x.layout()});
  }

  const bool has_offsets = size != kUnknownDim && values.all_known();
  out->clear();
  out->reserve(sizes.size());
  int64_t first = 0;
  for (const int64_t length : sizes) {
    out->push_back(Narrowed(x, along, first, length));
    if (has_offsets) first += length;
  }
}

void UnbindInferMeta(const MetaTensor& input, int axis, std::vector<MetaTensor>* out) {
  const int64_t size = input.dims().at(axis);
  PT_CHECK(size != kUnknownDim, kInvalidArgument,
           "axis {} of input of shape {} must be known, as it is the number of results", axis,
           input.dims());
  CheckViewCount(size);
  out->resize(static_cast<size_t>(size));
  for (int64_t index = 0; MetaTensor & view : *out) SelectInferMeta(input, axis, index++, &view);
}

}  // namespace pten
