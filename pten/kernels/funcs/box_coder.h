// The deltas of `box_coder`. A size passes through a logarithm or an exponential, which a CPU takes
// of many values at once. So each coder has the step before that and the step after.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>

#include "pten/core/dense_tensor.h"
#include "pten/core/macros.h"
#include "pten/infermeta/boxes_options.h"
#include "pten/kernels/funcs/boxes.h"

namespace pten::funcs {

// Each points to four numbers. In decoding, the target is a delta.
template <class T>
struct CoderInputs {
  const T* prior;
  const T* variance;
  const T* target;
};

// The result is [rows, cols, 4]. Each of its boxes comes from one prior and one target.
template <class T>
struct BoxCoding {
  BoxCoding(const DenseTensor& prior_box, const std::optional<DenseTensor>& prior_box_var,
            const BoxCoderOptions& options, const DenseTensor& out)
      : priors(prior_box.data<T>()),
        variances(prior_box_var ? prior_box_var->data<T>() : nullptr),
        pad(options.box_normalized ? 0 : 1),
        max_log_scale(static_cast<T>(
            options.max_log_scale.value_or(std::numeric_limits<double>::infinity()))),
        decodes(options.code_type == BoxCodeType::kDecodeCenterSize),
        cols(out.dims().at(-2)) {
    std::copy(options.variance.begin(), options.variance.end(), common_variance.begin());
    if (!decodes || options.axis == 0 || out.dims().size() == 2) return;
    // One column, as in a proposal network, is better walked as one row.
    has_prior_for_each_row = cols > 1;
    if (cols == 1) cols = out.dims()[0];
  }

  template <class Index>
  PT_HOST_DEVICE Index PriorAt(Index row, Index col) const {
    return has_prior_for_each_row ? row : col;
  }
  template <class Index>
  PT_HOST_DEVICE Index TargetAt(Index row, Index col) const {
    return decodes ? row * static_cast<Index>(cols) + col : row;
  }

  PT_HOST_DEVICE T SizeOf(const T* box, int axis) const { return box[axis + 2] - box[axis] + pad; }
  PT_HOST_DEVICE T CentreOfPrior(const T* prior, int axis) const {
    return prior[axis] + SizeOf(prior, axis) / 2;
  }

  const T* priors;
  const T* variances;  // Null if `common_variance` serves all.
  std::array<T, 4> common_variance = {1, 1, 1, 1};
  T pad;
  T max_log_scale;
  bool decodes;
  bool has_prior_for_each_row = false;
  int64_t cols;
};

struct BoxEncoder {
  template <class T>
  PT_HOST_DEVICE static T Before(const BoxCoding<T>& coding, const CoderInputs<T>& in, int axis) {
    return std::abs(coding.SizeOf(in.target, axis) / coding.SizeOf(in.prior, axis));
  }

  template <class T>
  PT_HOST_DEVICE static T Apply(T ratio) {
    return std::log(ratio);
  }

  // As in Paddle, the target's centre leaves out the half pixel that the prior's has.
  template <class T>
  PT_HOST_DEVICE static void After(const BoxCoding<T>& coding, const CoderInputs<T>& in, int axis,
                                   T log_scale, T* out) {
    const T centre = (in.target[axis] + in.target[axis + 2]) / 2;
    const T shift = centre - coding.CentreOfPrior(in.prior, axis);
    out[axis] = shift / coding.SizeOf(in.prior, axis) / in.variance[axis];
    out[axis + 2] = log_scale / in.variance[axis + 2];
  }
};

struct BoxDecoder {
  template <class T>
  PT_HOST_DEVICE static T Before(const BoxCoding<T>& coding, const CoderInputs<T>& in, int axis) {
    return Smaller(in.variance[axis + 2] * in.target[axis + 2], coding.max_log_scale);
  }

  template <class T>
  PT_HOST_DEVICE static T Apply(T log_scale) {
    return std::exp(log_scale);
  }

  template <class T>
  PT_HOST_DEVICE static void After(const BoxCoding<T>& coding, const CoderInputs<T>& in, int axis,
                                   T scale, T* out) {
    const T size = coding.SizeOf(in.prior, axis);
    const T centre =
        in.variance[axis] * in.target[axis] * size + coding.CentreOfPrior(in.prior, axis);
    out[axis] = centre - scale * size / 2;
    out[axis + 2] = centre + scale * size / 2 - coding.pad;
  }
};

}  // namespace pten::funcs
