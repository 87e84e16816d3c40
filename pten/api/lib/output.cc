#include "pten/api/lib/output.h"

#include "pten/api/lib/device.h"
#include "pten/core/check.h"
#include "pten/core/overlap.h"
#include "pten/infermeta/elementwise.h"
#include "pten/kernels/lookup.h"

namespace pten::api {

void Output::AcceptTarget(const Place& place, const TensorArgDef& wanted) {
  target_ = &DenseOf(*out_, name_);
  const MetaTensor& meta = target_->meta();
  PT_CHECK(meta.dims() == result_->dims() && meta.dtype() == result_->dtype(), kInvalidArgument,
           "{} must be {}, like the result, but is {}", name_, result_->meta(), meta);
  PT_CHECK(SiteOf(target_->place()) == place, kInvalidArgument,
           "{} must be on {}, where the operator runs, but is on {}", name_, place,
           target_->place());
  PT_CHECK(!target_->read_only(), kPermissionDenied, "{} is read-only", name_);
  PT_CHECK(!MayOverlapItself(meta), kInvalidArgument,
           "{} must not be broadcast or overlap itself, but has shape {} and strides {}", name_,
           meta.dims(), meta.strides());
  is_direct_ = wanted.strided || meta.is_contiguous();
}

void Output::CheckOverlap(const Input& input, Aliasing aliasing) {
  const Overlap overlap = OverlapOf(*target_, input.given());
  PT_CHECK(overlap != Overlap::kPartial, kInvalidArgument,
           "{} partly overlaps {}; it must be the very same elements, or none of them", name_,
           input.name());
  const bool in_place = overlap == Overlap::kIdentical && aliasing == Aliasing::kElementwise;
  if (overlap != Overlap::kNone && !in_place) is_direct_ = false;
}

void Output::CheckAgainst(const Output& other) const {
  if (target_ == nullptr || other.target_ == nullptr) return;
  PT_CHECK(OverlapOf(*target_, *other.target_) == Overlap::kNone, kInvalidArgument,
           "two outputs, {} and {}, share memory", other.name_, name_);
}

void Output::DeliverToCaller() const {
  if (target_ == nullptr) return out_->set_impl(result_);
  // Also when it borrowed the memory: a user's kernel may have attached other memory instead.
  if (result_->IsSharedBufferWith(*target_)) return;
  const OnDevice device(SiteOf(target_->place()));
  const DeviceContext& context = device.context();
  KernelFor<ops::assign>(context, result_->dtype())(context, *result_, target_);
}

void CheckListLength(const std::vector<Tensor>& out, size_t length) {
  PT_CHECK(out.empty() || out.size() == length, kInvalidArgument,
           "out must be a list of {} tensors, like the result, but has {}", length, out.size());
}

void ListedOutputs::Create(const std::vector<MetaTensor>& metas) {
  const bool is_given = given_ != nullptr && !given_->empty();
  if (is_given) CheckListLength(*given_, metas.size());
  outputs_.reserve(metas.size());
  for (size_t i = 0; i < metas.size(); ++i) {
    results_.push_back(outputs_.emplace_back(is_given ? &(*given_)[i] : nullptr, "out").result());
    results_.back()->set_meta(metas[i]);
  }
}

std::vector<Tensor> ListedOutputs::Take() {
  std::vector<Tensor> tensors;
  tensors.reserve(outputs_.size());
  for (Output& output : outputs_) tensors.push_back(output.Take());
  if (given_ != nullptr && given_->empty()) *given_ = tensors;
  return tensors;
}

}  // namespace pten::api
