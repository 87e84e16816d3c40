// An argument of an API function, in the forms that infermeta and the kernel take.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string_view>
#include <type_traits>
#include <vector>

#include "pten/api/include/tensor.h"
#include "pten/api/lib/device.h"
#include "pten/core/kernel.h"

namespace pten::api {

[[noreturn]] void ThrowNotUsable(const Tensor& tensor, std::string_view name);

// Throws unless the argument `name` is a DenseTensor whose elements all have memory.
inline void CheckArgument(const Tensor& tensor, std::string_view name) {
  if (!tensor.is_dense_tensor() || !static_cast<DenseTensor&>(*tensor.impl()).initialized()) {
    ThrowNotUsable(tensor, name);
  }
}
inline void CheckArgument(const std::optional<Tensor>& tensor, std::string_view name) {
  if (tensor) CheckArgument(*tensor, name);
}
void CheckArgument(const std::vector<Tensor>& tensors, std::string_view name);
void CheckArgument(const auto& /*attribute*/, std::string_view /*name*/) {}

// The DenseTensor behind the argument `name`, checked.
inline DenseTensor& DenseOf(const Tensor& tensor, std::string_view name) {
  CheckArgument(tensor, name);
  return static_cast<DenseTensor&>(*tensor.impl());
}

// One checked input tensor, and the converted copy of it that its kernel may need.
class Input {
 public:
  Input(const Tensor& tensor, std::string_view name)
      : tensor_(&tensor), name_(name), given_(static_cast<DenseTensor*>(tensor.impl().get())) {}

  std::string_view name() const { return name_; }
  const DenseTensor& given() const { return *given_; }
  const DenseTensor& adapted() const {
    return copy_ != nullptr ? static_cast<const DenseTensor&>(*copy_) : *given_;
  }

  // Takes it to where a GPU kernel wants it, or throws. `anchor` is the input that chose the GPU.
  void Bring(const GPUContext& context, Backend wanted, const Input& anchor);

  // `promoted` is the dtype that the operator computes in, or UNDEFINED if inputs keep their own.
  void Adapt(const TensorArgDef& wanted, DataType promoted) {
    const DataType dtype = wanted.dtype != DataType::UNDEFINED ? wanted.dtype : promoted;
    const bool casts = dtype != DataType::UNDEFINED && dtype != given_->dtype();
    if (casts || !(wanted.strided || adapted().is_contiguous()))
      Pack(casts ? dtype : given_->dtype());
  }

 private:
  void Pack(DataType dtype);

  const Tensor* tensor_;
  std::string_view name_;
  const DenseTensor* given_;
  std::shared_ptr<TensorBase> copy_;
};

// Where a call runs: on the device of the first input that has one, or where its Place argument
// says, or else on the CPU.
class CallSite {
 public:
  void Add(const Input& input) {
    if (first_ == nullptr) first_ = &input;
    if (anchor_ == nullptr && !input.given().place().is_host()) [[unlikely]] {
      anchor_ = &input;
      place_ = input.given().place();
    }
  }
  void Add(const Place& place) { place_ = place; }

  const Place& place() const { return place_; }
  const Input& anchor() const { return *anchor_; }
  DataType first_dtype() const { return first_->given().dtype(); }

 private:
  const Input* first_ = nullptr;
  const Input* anchor_ = nullptr;
  Place place_ = CPUPlace();
};

// An attribute passes through as it is.
template <class T>
class Operand {
 public:
  Operand(const T& value, std::string_view /*name*/) : value_(value) {}

  const T& for_infermeta() const { return value_; }
  const T& for_kernel() const { return value_; }
  void Locate([[maybe_unused]] CallSite* site) const {
    if constexpr (std::is_same_v<T, Place>) site->Add(value_);
  }
  void ForEachInput(size_t* /*position*/, const auto& /*visit*/) {}

 private:
  const T& value_;
};

template <>
class Operand<Tensor> {
 public:
  Operand(const Tensor& tensor, std::string_view name) : input_(tensor, name) {}

  const MetaTensor& for_infermeta() const { return input_.given().meta(); }
  const DenseTensor& for_kernel() const { return input_.adapted(); }
  void Locate(CallSite* site) const { site->Add(input_); }
  void ForEachInput(size_t* position, const auto& visit) { visit(input_, (*position)++); }

 private:
  Input input_;
};

template <>
class Operand<std::optional<Tensor>> {
 public:
  Operand(const std::optional<Tensor>& tensor, std::string_view name) {
    if (tensor) input_.emplace(*tensor, name);
  }

  std::optional<MetaTensor> for_infermeta() const {
    return input_ ? std::optional(input_->given().meta()) : std::nullopt;
  }
  std::optional<DenseTensor> for_kernel() const {
    return input_ ? std::optional(input_->adapted()) : std::nullopt;
  }
  void Locate(CallSite* site) const {
    if (input_) site->Add(*input_);
  }
  void ForEachInput(size_t* position, const auto& visit) {
    if (input_) visit(*input_, *position);
    ++*position;
  }

 private:
  std::optional<Input> input_;
};

template <>
class Operand<std::vector<Tensor>> {
 public:
  Operand(const std::vector<Tensor>& tensors, std::string_view name);

  std::vector<const MetaTensor*> for_infermeta() const;
  std::vector<const DenseTensor*> for_kernel() const;
  void Locate(CallSite* site) const {
    for (const Input& input : inputs_) site->Add(input);
  }
  void ForEachInput(size_t* position, const auto& visit) {
    for (Input& input : inputs_) visit(input, *position);
    ++*position;
  }

 private:
  std::vector<Input> inputs_;
};

}  // namespace pten::api
