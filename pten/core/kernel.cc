#include "pten/core/kernel.h"

#include "pten/core/check.h"

namespace pten {

std::string KernelKey::DebugString() const {
  return fmt::format("({}, {}, {})", backend_, layout_, dtype_);
}

void detail::CheckBoxedTensor(const TensorBase* tensor, TensorKind kind) {
  PT_CHECK(tensor != nullptr, kInvalidArgument, "the kernel takes a {}, but got null", kind);
  PT_CHECK(tensor->kind() == kind, kInvalidArgument, "the kernel takes a {}, but got a {}", kind,
           tensor->kind());
}

void detail::CheckBoxedSingle(size_t count) {
  PT_CHECK(count == 1, kInvalidArgument, "the kernel takes one tensor, but got a list of {}",
           count);
}

Kernel::Kernel(const KernelKey& key, size_t num_inputs, size_t num_attributes, size_t num_outputs)
    : key_(key),
      inputs_(num_inputs, {key.backend(), key.layout()}),
      outputs_(num_outputs, {key.backend(), key.layout()}),
      num_attributes_(num_attributes) {}

const std::type_info& Kernel::signature() const {
  PT_CHECK(IsValid(), kNotFound, "the kernel is empty; check IsValid() after SelectKernel");
  return *signature_;
}

TensorArgDef& Kernel::InputAt(size_t i) {
  PT_CHECK(i < inputs_.size(), kOutOfRange, "input {} is out of range for a kernel with {}", i,
           inputs_.size());
  return inputs_[i];
}

TensorArgDef& Kernel::OutputAt(size_t i) {
  PT_CHECK(i < outputs_.size(), kOutOfRange, "output {} is out of range for a kernel with {}", i,
           outputs_.size());
  return outputs_[i];
}

void Kernel::AcceptStrides() {
  for (TensorArgDef& input : inputs_) input.AcceptStrides();
  for (TensorArgDef& output : outputs_) output.AcceptStrides();
}

void Kernel::operator()(KernelContext* context) const {
  const std::type_info& type = signature();
  PT_CHECK(context->inputs().size() == inputs_.size() &&
               context->attributes().size() == num_attributes_ &&
               context->outputs().size() == outputs_.size(),
           kInvalidArgument,
           "the kernel {} takes {} inputs, {} attributes and {} outputs, but got {}, {} and {}",
           TypeName(type), inputs_.size(), num_attributes_, outputs_.size(),
           context->inputs().size(), context->attributes().size(), context->outputs().size());
  const Place& place = context->device_context().GetPlace();
  PT_CHECK(place.backend() == key_.backend(), kInvalidArgument,
           "the kernel {} cannot run on a context for {}", key_, place);
  boxed_(function_, *context);
}

Kernel::ErasedFn Kernel::FunctionOfType(const std::type_info& type) const {
  if (type == signature()) return function_;
  PT_CHECK(type == *own_signature_, kInvalidArgument, "the kernel is a {}, but was asked for as {}",
           TypeName(*own_signature_), TypeName(type));
  return own_function_;
}

}  // namespace pten
