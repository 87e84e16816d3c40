#include "pten/infermeta/repeat.h"

#include <algorithm>

#include "pten/core/check.h"

namespace pten {

void TileInferMeta(const MetaTensor& x, const IntArray& repeat_times, MetaTensor* out) {
  const DDim repeats(repeat_times.data(), repeat_times.size());
  DDim dims = DDim::Filled(std::max(x.rank(), repeats.size()), 1);
  std::copy_backward(x.dims().begin(), x.dims().end(), dims.end());

  for (int i = 0; i < repeats.size(); ++i) {
    const bool known = repeat_times.known(static_cast<size_t>(i));
    PT_CHECK(!known || repeats[i] >= 0, kInvalidArgument,
             "repeat_times {} has the negative count {}", repeat_times, repeats[i]);
    int64_t& size = dims[dims.size() - repeats.size() + i];
    if (size == 0 || (known && repeats[i] == 0)) {
      size = 0;
    } else if (size == kUnknownDim || !known) {
      size = kUnknownDim;
    } else {
      PT_CHECK(!__builtin_mul_overflow(size, repeats[i], &size), kInvalidArgument,
               "repeat_times {} is too large for x of shape {}: a size would pass 2^63 - 1",
               repeat_times, x.dims());
    }
  }

  out->set_dtype(x.dtype());
  if (dims.size() == x.rank()) out->set_layout(x.layout());
  out->set_dims(dims);
}

void MeshgridInferMeta(const std::vector<const MetaTensor*>& inputs, std::vector<MetaTensor>* out) {
  PT_CHECK(!inputs.empty() && inputs.size() <= kMaxRank, kInvalidArgument,
           "inputs must be from 1 to {} tensors, but are {}", kMaxRank, inputs.size());
  const DataType dtype = inputs[0]->dtype();
  DDim dims;
  for (const MetaTensor* input : inputs) {
    PT_CHECK(input->rank() <= 1, kInvalidArgument,
             "inputs[{}] must be 0-D or 1-D, but has shape {}", dims.size(), input->dims());
    PT_CHECK(input->dtype() == dtype, kInvalidArgument,
             "inputs[{}] must be {}, like inputs[0], but is {}", dims.size(), dtype,
             input->dtype());
    dims.push_back(input->numel());
  }
  out->assign(inputs.size(), MetaTensor(dtype, dims));
}

}  // namespace pten
