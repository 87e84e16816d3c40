#include "pten/api/lib/operand.h"

#include "pten/api/include/creation.h"
#include "pten/api/include/elementwise.h"
#include "pten/core/check.h"

namespace pten::api {

void ThrowNotUsable(const Tensor& tensor, std::string_view name) {
  PT_CHECK(tensor.defined(), kInvalidArgument, "{} is an undefined Tensor", name);
  PT_CHECK(tensor.is_dense_tensor(), kUnimplemented,
           "{} is a {}, but only DenseTensor is supported", name, tensor.impl()->kind());
  PT_THROW(kPreconditionNotMet, "{} cannot be used: {}", name,
           static_cast<const DenseTensor&>(*tensor.impl()).WhyNotInitialized());
}

void CheckArgument(const std::vector<Tensor>& tensors, std::string_view name) {
  for (size_t i = 0; i < tensors.size(); ++i) {
    if (tensors[i].is_dense_tensor() && tensors[i].initialized()) continue;
    ThrowNotUsable(tensors[i], fmt::format("{}[{}]", name, i));
  }
}

void Input::Bring(const GPUContext& context, Backend wanted, const Input& anchor) {
  const Place& place = given_->place();
  const bool is_there = place == context.GetPlace();
  const bool is_number = given_->dims().size() == 0;
  PT_CHECK(is_there || (place.is_host() && (wanted != Backend::GPU || is_number)), kInvalidArgument,
           "{} is on {}, but {} is on {}; use copy_to first", anchor.name(), context.GetPlace(),
           name_, place);
  if (is_there && wanted == Backend::CPU) {
    copy_ = tensor_->copy_to(CPUPlace(), /*blocking=*/true).impl();
  } else if (!is_there && wanted == Backend::GPU) {
    // As an argument of a kernel, which needs no copy and no wait.
    copy_ = full({}, Scalar(*tensor_), given_->dtype(), context.GetPlace()).impl();
  }
}

void Input::Pack(DataType dtype) {
  const Tensor source = copy_ != nullptr ? Tensor(copy_) : *tensor_;
  copy_ = (dtype == given_->dtype() ? assign(source) : cast(source, dtype)).impl();
}

Operand<std::vector<Tensor>>::Operand(const std::vector<Tensor>& tensors, std::string_view name) {
  inputs_.reserve(tensors.size());
  for (const Tensor& tensor : tensors) inputs_.emplace_back(tensor, name);
}

std::vector<const MetaTensor*> Operand<std::vector<Tensor>>::for_infermeta() const {
  std::vector<const MetaTensor*> metas;
  metas.reserve(inputs_.size());
  for (const Input& input : inputs_) metas.push_back(&input.given().meta());
  return metas;
}

std::vector<const DenseTensor*> Operand<std::vector<Tensor>>::for_kernel() const {
  std::vector<const DenseTensor*> tensors;
  tensors.reserve(inputs_.size());
  for (const Input& input : inputs_) tensors.push_back(&input.adapted());
  return tensors;
}

}  // namespace pten::api
