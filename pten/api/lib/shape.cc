#include "pten/api/include/shape.h"

#include "pten/api/lib/register_op.h"
#include "pten/api/lib/view_of.h"
#include "pten/infermeta/shape.h"

namespace pten {
namespace {

template <class Op>
std::vector<Tensor> Views(std::string_view name, const Tensor& x, const auto&... attributes) {
  return NamingErrors(name, [&] {
    const DenseTensor& dense = api::DenseOf(x, Op::kArguments[0].name);
    std::vector<MetaTensor> metas;
    Op::InferMeta(dense.meta(), attributes..., &metas);
    std::vector<Tensor> views;
    views.reserve(metas.size());
    for (const MetaTensor& meta : metas) views.push_back(api::ViewOf(dense, meta));
    return views;
  });
}

}  // namespace

// By name and from Python too, a number is a count and a list holds sizes.
template <>
NumOrSections api::Read(std::string_view name, const Attribute& attribute) {
  if (attribute.get_if<Scalar>() != nullptr) return Read<int64_t>(name, attribute);
  return Read<IntArray>(name, attribute);
}

Tensor API::squeeze(const Tensor& x, const IntArray& axis) {
  return api::Call<ops::squeeze>(nullptr, x, axis);
}
PT_REGISTER_OP(squeeze);

Tensor API::unsqueeze(const Tensor& x, const IntArray& axis) {
  return api::Call<ops::unsqueeze>(nullptr, x, axis);
}
PT_REGISTER_OP(unsqueeze);

Tensor API::flatten(const Tensor& x, int start_axis, int stop_axis) {
  return api::Call<ops::flatten>(nullptr, x, start_axis, stop_axis);
}
PT_REGISTER_OP(flatten);

Tensor API::select(const Tensor& x, int axis, int64_t index) {
  return api::Call<ops::select>(nullptr, x, axis, index);
}
PT_REGISTER_OP(select);

std::vector<Tensor> API::split(const Tensor& x, const NumOrSections& num_or_sections,
                               const IntArray& axis) {
  return Views<ops::split>("split", x, num_or_sections, axis);
}
PT_REGISTER_OP(split);

std::vector<Tensor> API::unbind(const Tensor& input, int axis) {
  return Views<ops::unbind>("unbind", input, axis);
}
PT_REGISTER_OP(unbind);

}  // namespace pten
