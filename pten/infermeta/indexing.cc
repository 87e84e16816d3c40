#include "pten/infermeta/indexing.h"

#include "pten/core/check.h"

namespace pten {

void GatherInferMeta(const MetaTensor& x, const MetaTensor& index, const IntArray& axis,
                     MetaTensor* out) {
  PT_CHECK(x.rank() >= 1, kInvalidArgument, "x must have rank 1 or more, but has shape {}",
           x.dims());
  PT_CHECK(index.dtype() == DataType::INT32 || index.dtype() == DataType::INT64, kInvalidArgument,
           "index must be int32 or int64, but is {}", index.dtype());
  const bool is_column =
      index.rank() == 2 && (index.dims()[1] == 1 || index.dims()[1] == kUnknownDim);
  PT_CHECK(index.rank() <= 1 || is_column, kInvalidArgument,
           "index must have shape [], [K] or [K, 1], but has shape {}; flatten it, and reshape the "
           "result",
           index.dims());
  PT_CHECK(axis.size() == 1, kInvalidArgument, "axis must be one number, but is {}", axis);

  const bool drops_axis = index.rank() == 0;
  DDim dims;
  if (axis.all_known()) {
    const int along = NormalizeAxis(axis[0], x.rank());
    for (int i = 0; i < x.rank(); ++i) {
      if (i != along || !drops_axis) dims.push_back(i == along ? index.dims()[0] : x.dims()[i]);
    }
  } else {
    dims = DDim::Filled(x.rank() - (drops_axis ? 1 : 0), kUnknownDim);
  }
  *out = MetaTensor(x.dtype(), dims, drops_axis ? DataLayout::NCHW : x.layout());
}

}  // namespace pten
