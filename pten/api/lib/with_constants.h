#pragma once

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
    all.insert(all.end(), constants_.begin(), constants_.end());
    return op_->Run(all, outputs);
  }

 private:
  std::unique_ptr<BoundOp> op_;
  std::vector<Tensor> constants_;
};

}  // namespace pten::api
