#pragma once

#include "pten/api/include/tensor.h"
#include "pten/api/lib/operand.h"
#include "pten/core/kernel.h"
#include "pten/core/operator.h"

namespace pten::api {

// The `out` argument of a call, which is usually null. The kernel writes straight into it where
// that is safe, and else into new memory that is then copied.
class CallersOutput {
 public:
  CallersOutput(Tensor* out, const MetaTensor& result, const Place& place,
                const TensorArgDef& kernel_output)
      : out_(out) {
    if (out != nullptr && out->defined()) Accept(result, place, kernel_output);
  }

  // Throws if the output partly overlaps `input`.
  void CheckAgainst(const Input& input, Aliasing aliasing) {
    if (target_ != nullptr) CheckOverlap(input, aliasing);
  }

  void LendMemoryTo(DenseTensor* result) const {
    if (!is_direct_) return;
    const DataLayout layout = result->layout();
    *result = *target_;
    result->mutable_meta()->set_layout(layout);
  }

  // Turns the kernel's result into what the call returns.
  void Finish(Tensor* result) const {
    if (out_ != nullptr) Deliver(result);
  }

 private:
  void Accept(const MetaTensor& result, const Place& place, const TensorArgDef& kernel_output);
  void CheckOverlap(const Input& input, Aliasing aliasing);
  void Deliver(Tensor* result) const;

  Tensor* out_;
  DenseTensor* target_ = nullptr;  // Null unless `*out_` is defined.
  bool is_direct_ = false;
};

}  // namespace pten::api
