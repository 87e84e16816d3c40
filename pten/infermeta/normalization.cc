#include "pten/infermeta/normalization.h"

#include <cmath>

#include "pten/core/check.h"
#include "pten/infermeta/rules.h"

namespace pten {
namespace {

DataType ComputeTypeOf(DataType dtype) {
  return dtype == DataType::FLOAT64 ? dtype : DataType::FLOAT32;
}

void CheckPerChannel(const char* name, const std::optional<MetaTensor>& parameter, DataType dtype,
                     int64_t channels) {
  if (!parameter) return;
  const DDim& dims = parameter->dims();
  PT_CHECK(dims.size() == 1 &&
               (dims[0] == channels || dims[0] == kUnknownDim || channels == kUnknownDim),
           kInvalidArgument, "{} must have shape [{}], a value for each channel, but has shape {}",
           name, channels, dims);
  const DataType wider = ComputeTypeOf(dtype);
  PT_CHECK(parameter->dtype() == dtype || parameter->dtype() == wider, kInvalidArgument,
           "{} must be {} like x{}, but is {}", name, dtype, wider != dtype ? ", or float32" : "",
           parameter->dtype());
}

}  // namespace

void GroupNormInferMeta(const MetaTensor& x, int num_groups, double epsilon,
                        const std::optional<MetaTensor>& weight,
                        const std::optional<MetaTensor>& bias, DataLayout data_format,
                        MetaTensor* y, MetaTensor* mean, MetaTensor* variance) {
  PT_CHECK(x.rank() >= 2, kInvalidArgument, "x must have rank 2 or more, but has shape {}",
           x.dims());
  PT_CHECK(IsFloating(x.dtype()), kInvalidArgument, "x must have a float dtype, but is {}",
           x.dtype());
  PT_CHECK(epsilon >= 0 && std::isfinite(epsilon), kInvalidArgument,
           "epsilon must be finite and not negative, but is {}", epsilon);
  PT_CHECK(num_groups >= 1, kInvalidArgument, "num_groups must be at least 1, but is {}",
           num_groups);
  const DataLayout layout = ResolveDataFormat(data_format, x);
  const int64_t channels = x.dims().at(IsChannelsLast(layout) ? -1 : 1);
  PT_CHECK(channels == kUnknownDim || (channels != 0 && channels % num_groups == 0),
           kInvalidArgument,
           "num_groups {} must split the {} channels of x, which is {} with shape {}, into equal "
           "groups that are not empty",
           num_groups, channels, layout, x.dims());
  CheckPerChannel("weight", weight, x.dtype(), channels);
  CheckPerChannel("bias", bias, x.dtype(), channels);

  *y = MetaTensor(x.dtype(), x.dims(), layout);
  *mean = *variance = MetaTensor(ComputeTypeOf(x.dtype()), {x.dims()[0], num_groups});
}

}  // namespace pten
