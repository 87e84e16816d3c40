#pragma once

#include <algorithm>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "pten/api/lib/op_registry.h"

namespace pten::api {

// An operator whose last inputs are fixed, for an op that has an attribute where it has a tensor.
class WithConstants final : public BoundOp {
 public:
  WithConstants(std::unique_ptr<BoundOp> op, std::vector<Tensor> constants)
      : op_(std::move(op)), constants_(std::move(constants)) {}

  std::vector<MetaTensor> Infer(std::span<const MetaTensor> inputs) const override {
    std::vector<MetaTensor> all(inputs.begin(), inputs.end());
    for (const Tensor& constant : constants_) all.push_back(constant.meta());
    return op_->Infer(all);
  }

  std::vector<Tensor> Run(std::span<const Tensor> inputs,
                          std::span<const Tensor> outputs) const override {
    std::vector<Tensor> all(inputs.begin(), inputs.end());
    const auto on_gpu = std::ranges::find_if(inputs, &Tensor::is_gpu);
    for (const Tensor& constant : constants_) {
      // An operator on a GPU takes a 0-D tensor from the host, but no other.
      const bool stays = on_gpu == inputs.end() || constant.dims().size() == 0;
      all.push_back(stays ? constant : constant.copy_to(on_gpu->place(), /*blocking=*/false));
    }
    return op_->Run(all, outputs);
  }

 private:
  std::unique_ptr<BoundOp> op_;
  std::vector<Tensor> constants_;
};

}  // namespace pten::api
