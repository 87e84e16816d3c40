#include "pten/infermeta/rearrange.h"

#include <algorithm>
#include <bitset>

#include "pten/core/check.h"
#include "pten/infermeta/rules.h"

namespace pten {
namespace {

using Metas = std::vector<const MetaTensor*>;

constexpr int kNoAxis = -1;

const MetaTensor& FirstOf(const Metas& x) {
  PT_CHECK(!x.empty(), kInvalidArgument, "x must hold at least one tensor");
  return *x[0];
}

// The shape that all of `x` have, apart from `free_axis`. One that knows a size fills it in.
DDim CommonDims(const Metas& x, int free_axis) {
  DDim dims = x[0]->dims();
  for (size_t i = 1; i < x.size(); ++i) {
    PT_CHECK(x[i]->dtype() == x[0]->dtype(), kInvalidArgument,
             "x[{}] must be {}, like x[0], but is {}", i, x[0]->dtype(), x[i]->dtype());
    const DDim& own = x[i]->dims();
    bool fits = own.size() == dims.size();
    for (int axis = 0; fits && axis < dims.size(); ++axis) {
      if (dims[axis] == kUnknownDim) dims[axis] = own[axis];
      fits = own[axis] == dims[axis] || own[axis] == kUnknownDim || axis == free_axis;
    }
    PT_CHECK(fits, kInvalidArgument, "x[{}] must have shape {}, like x[0]{}, but has shape {}", i,
             dims, free_axis == kNoAxis ? "" : fmt::format(" except on axis {}", free_axis), own);
  }
  return dims;
}

int64_t TotalSize(const Metas& x, int axis) {
  int64_t total = 0;
  for (const MetaTensor* part : x) {
    if (part->dims()[axis] == kUnknownDim) return kUnknownDim;
    PT_CHECK(!__builtin_add_overflow(total, part->dims()[axis], &total), kInvalidArgument,
             "the sizes of x on axis {} add up to more than 2^63 - 1", axis);
  }
  return total;
}

int64_t PaddedSize(int64_t size, int64_t before, int64_t after, PadMode mode, int axis) {
  const auto kept = __int128_t{size} + std::min<int64_t>(before, 0) + std::min<int64_t>(after, 0);
  PT_CHECK(kept >= 0, kInvalidArgument, "pad ({}, {}) crops more than axis {} of size {} has",
           before, after, axis, size);
  const int64_t widest = std::max(before, after);
  PT_CHECK(widest <= 0 || mode != PadMode::kReflect || widest < size, kInvalidArgument,
           "pad ({}, {}) must be less than the size {} of axis {} in mode reflect", before, after,
           size, axis);
  PT_CHECK(widest <= 0 || mode == PadMode::kConstant || size > 0, kInvalidArgument,
           "axis {} must not be empty to be padded in mode {}", axis, mode);
  const auto padded = __int128_t{size} + before + after;
  PT_CHECK(padded <= INT64_MAX, kInvalidArgument,
           "pad ({}, {}) is too large: axis {} would pass 2^63 - 1", before, after, axis);
  return static_cast<int64_t>(padded);
}

}  // namespace

void ConcatInferMeta(const Metas& x, const IntArray& axis, MetaTensor* out) {
  const MetaTensor& first = FirstOf(x);
  PT_CHECK(first.rank() > 0, kInvalidArgument, "x[0] must have an axis, but is 0-D; use stack");
  PT_CHECK(axis.size() == 1, kInvalidArgument, "axis must be one number, but is {}", axis);
  DDim dims = DDim::Filled(first.rank(), kUnknownDim);
  if (axis.all_known()) {
    const int along = NormalizeAxis(axis[0], first.rank());
    dims = CommonDims(x, along);
    dims[along] = TotalSize(x, along);
  }
  *out = MetaTensor(first.dtype(), dims, first.layout());
}

void StackInferMeta(const Metas& x, int axis, MetaTensor* out) {
  const int along = NormalizeAxis(axis, FirstOf(x).rank() + 1);
  DDim dims = CommonDims(x, kNoAxis);
  dims.push_back(std::ssize(x));
  std::rotate(dims.begin() + along, dims.end() - 1, dims.end());
  *out = MetaTensor(x[0]->dtype(), dims);
}

void FlipInferMeta(const MetaTensor& x, const IntArray& axis, MetaTensor* out) {
  std::bitset<kMaxRank> seen;
  for (size_t i = 0; i < axis.size(); ++i) {
    if (!axis.known(i)) continue;
    const auto along = static_cast<size_t>(NormalizeAxis(axis[i], x.rank()));
    PT_CHECK(!seen[along], kInvalidArgument, "axis {} names axis {} twice", axis, along);
    seen[along] = true;
  }
  out->share_meta(x);
}

DDim PaddedAxes(const MetaTensor& x, const IntArray& pad, DataLayout data_format,
                bool pad_from_left_axis) {
  CheckEnum("data_format", data_format);
  PT_CHECK(pad.size() % 2 == 0 && std::ssize(pad) / 2 <= x.rank(), kInvalidArgument,
           "pad {} must hold pairs, at most one for each axis of x, which has shape {}", pad,
           x.dims());
  const auto pairs = static_cast<int>(pad.size() / 2);
  const bool is_spatial = pairs > 0 && pairs == x.rank() - 2;
  const bool skips_channels = is_spatial && IsChannelsLast(ResolveDataFormat(data_format, x));
  const bool ascends = pairs == x.rank() && pad_from_left_axis;
  DDim axes;
  for (int i = 0; i < pairs; ++i) axes.push_back(ascends ? i : x.rank() - 1 - skips_channels - i);
  return axes;
}

void PadInferMeta(const MetaTensor& x, const IntArray& pad, PadMode mode, const Scalar& value,
                  DataLayout data_format, bool pad_from_left_axis, MetaTensor* out) {
  CheckEnum("mode", mode);
  PT_CHECK(mode != PadMode::kConstant || value.FitsIn(x.dtype()), kInvalidArgument,
           "value {} does not fit in {}", value, x.dtype());
  DDim dims = x.dims();
  size_t i = 0;
  for (const int64_t padded : PaddedAxes(x, pad, data_format, pad_from_left_axis)) {
    const auto axis = static_cast<int>(padded);
    const bool known = dims[axis] != kUnknownDim && pad.known(i) && pad.known(i + 1);
    dims[axis] = known ? PaddedSize(dims[axis], pad[i], pad[i + 1], mode, axis) : kUnknownDim;
    i += 2;
  }
  *out =
      MetaTensor(x.dtype(), dims, data_format == DataLayout::UNDEFINED ? x.layout() : data_format);
}

}  // namespace pten
