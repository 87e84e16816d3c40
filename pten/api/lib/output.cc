#include "pten/api/lib/output.h"

#include "pten/api/lib/device.h"
#include "pten/core/check.h"
#include "pten/core/overlap.h"
#include "pten/infermeta/elementwise.h"
#include "pten/kernels/lookup.h"

namespace pten::api {

void CallersOutput::Accept(const MetaTensor& result, const Place& place,
                           const TensorArgDef& kernel_output) {
  target_ = &DenseOf(*out_, "out");
  const MetaTensor& meta = target_->meta();
  PT_CHECK(meta.dims() == result.dims() && meta.dtype() == result.dtype(), kInvalidArgument,
           "out must be {}, like the result, but is {}", result, meta);
  PT_CHECK(OnSameDevice(target_->place(), place), kInvalidArgument,
           "out must be on {}, where the operator runs, but is on {}", place, target_->place());
  PT_CHECK(!target_->read_only(), kPermissionDenied, "out is read-only");
  PT_CHECK(!MayOverlapItself(meta), kInvalidArgument,
           "out must not be broadcast or overlap itself, but has shape {} and strides {}",
           meta.dims(), meta.strides());
  is_direct_ = kernel_output.strided || meta.is_contiguous();
}

void CallersOutput::CheckOverlap(const Input& input, Aliasing aliasing) {
  const Overlap overlap = OverlapOf(*target_, input.given());
  PT_CHECK(overlap != Overlap::kPartial, kInvalidArgument,
           "out partly overlaps {}; it must be the very same elements, or none of them",
           input.name());
  const bool in_place = overlap == Overlap::kIdentical && aliasing == Aliasing::kElementwise;
  if (overlap != Overlap::kNone && !in_place) is_direct_ = false;
}

void CallersOutput::Deliver(Tensor* result) const {
  if (target_ == nullptr) return out_->set_impl(result->impl());
  const auto& computed = static_cast<const DenseTensor&>(*result->impl());
  // Also when it was lent memory: a user's kernel may have attached other memory instead.
  if (!computed.IsSharedBufferWith(*target_)) {
    const DeviceContext& context = ContextFor(PlaceOf(target_->place().backend()));
    KernelFor<ops::assign>(context, computed.dtype())(context, computed, target_);
  }
  *result = *out_;
}

}  // namespace pten::api
