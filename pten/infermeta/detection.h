// Operators on boxes.
#pragma once

#include <cstdint>

#include "pten/core/int_array.h"
#include "pten/core/meta_tensor.h"
#include "pten/core/operator.h"
#include "pten/infermeta/detection_options.h"

namespace pten {

PT_API void RoiAlignInferMeta(const MetaTensor& x, const MetaTensor& boxes,
                              const MetaTensor& boxes_num, const IntArray& output_size,
                              double spatial_scale, int64_t sampling_ratio, bool aligned,
                              DataLayout data_format, RoiAlignMode mode, MetaTensor* out);

/// The check that needs data, for kernels to make: `boxes_num`, which has an entry for each of
/// `images`, shares out exactly `boxes`.
PT_API void CheckBoxesNum(const int64_t* boxes_num, int64_t images, int64_t boxes);

namespace ops {

struct roi_align : Operator {
  static constexpr auto InferMeta = RoiAlignInferMeta;
  static constexpr Arg kArguments[] = {{"x"},
                                       {"boxes"},
                                       {"boxes_num"},
                                       {"output_size"},
                                       {"spatial_scale", 1.0},
                                       {"sampling_ratio", -1},
                                       {"aligned", true},
                                       {"data_format", "NCHW"},
                                       {"mode", "avg"}};
};

}  // namespace ops
}  // namespace pten
