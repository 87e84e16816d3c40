#include "pten/api/include/by_name.h"

#include <algorithm>
#include <optional>
#include <set>

#include "pten/api/include/creation.h"
#include "pten/api/include/view.h"
#include "pten/api/lib/operand.h"
#include "pten/api/lib/paddle/dialect.h"
#include "pten/api/lib/translation.h"
#include "pten/core/selected_rows.h"

namespace pten {
namespace {

using api::NamedCall;
using api::TranslatedCall;

// A SelectedRows counts as the tensor that it stands for. Operators that take none refuse it later.
MetaTensor MetaOf(const Tensor& tensor, std::string_view name) {
  if (!tensor.is_selected_rows()) return api::DenseOf(tensor, name).meta();
  return {tensor.dtype(), static_cast<const SelectedRows&>(*tensor.impl()).GetCompleteDims()};
}

// `describe(item, name)` checks an input and gives its MetaTensor.
template <class T, class Describe>
NamedCall Flatten(const Slots<T>& inputs, const Attributes& attributes, const Describe& describe) {
  NamedCall call = {.slots = {}, .metas = {}, .attributes = attributes};
  for (const auto& [name, items] : inputs) {
    call.slots.emplace_back(name, api::Positions{call.metas.size(), items.size()});
    for (const T& item : items) call.metas.push_back(describe(item, name));
  }
  return call;
}

NamedCall Flatten(const NamedMetas& inputs, const Attributes& attributes) {
  return Flatten(inputs, attributes, [](const MetaTensor& meta, std::string_view name) {
    PT_CHECK(SizeOf(meta.dtype()) != 0 && meta.has_dims(), kInvalidArgument,
             "input {} must have a dtype and a shape, but is {}", name, meta);
    return meta;
  });
}

// Where Paddle and pten use one name, Paddle's inputs and attributes apply.
TranslatedCall Translate(std::string_view name, const NamedCall& call,
                         const std::vector<Tensor>* tensors) {
  api::Translation translation(call, tensors);
  const api::OpInfo* op = api::FindOperator(name);
  PT_CHECK(op != nullptr, kNotFound, "no operator has this name; there are {}",
           fmt::join(op_names(), ", "));
  if (const auto paddle = api::PaddleOps().find(name); paddle != api::PaddleOps().end()) {
    paddle->second.translate(translation);
    return translation.Finish(*op, api::PaddleBookkeeping());
  }

  for (const api::ParameterInfo& parameter : op->parameters) {
    if (parameter.is_input()) {
      translation.Pass(parameter.name, parameter.name);
    } else if (const Attribute* value = translation.FindAttribute(parameter.name)) {
      translation.Set(parameter.name, *value);
    }
  }
  return translation.Finish(*op, api::PaddleBookkeeping());
}

DDim WithTrailingOnes(DDim dims, int count) {
  for (int i = 0; i < count; ++i) dims.push_back(1);
  return dims;
}

// [0, the shape of x...], which a tensor of the largest rank has no room for.
std::optional<MetaTensor> XShapeOf(const MetaTensor& x) {
  if (x.rank() == kMaxRank) return std::nullopt;
  DDim dims = {0};
  for (const int64_t size : x.dims()) dims.push_back(size);
  return MetaTensor(x.dtype(), dims);
}

template <class T>
Slots<T> NameResults(const TranslatedCall& call, std::vector<T> results) {
  if (call.gives_list) return {{std::string(call.outputs[0]), std::move(results)}};
  Slots<T> named;
  for (size_t i = 0; i < results.size(); ++i) {
    named.push_back({std::string(call.outputs[i]), std::move(results[i])});
  }
  return named;
}

// The caller's `outputs`, in the operator's order, and undefined where it gave none.
std::vector<Tensor> Arrange(const TranslatedCall& call, const NamedTensors& outputs) {
  std::vector<std::string_view> names = call.outputs;
  if (call.xshape_input) names.emplace_back("XShape");
  for (const auto& slot : outputs) {
    PT_CHECK(std::count(names.begin(), names.end(), slot.name), kInvalidArgument,
             "output {} is unknown; it gives {}", slot.name, fmt::join(names, " and "));
  }
  std::vector<Tensor> arranged;
  for (const std::string_view name : call.outputs) {
    if (call.gives_list) return outputs.contains(name) ? outputs.list(name) : arranged;
    arranged.push_back(outputs.contains(name) ? outputs[name] : Tensor());
  }
  return arranged;
}

NamedMetas Infer(const TranslatedCall& call, std::vector<MetaTensor> inputs) {
  if (call.trailing_axes > 0) {
    MetaTensor& padded = inputs[call.padded_input];
    padded.set_dims(WithTrailingOnes(padded.dims(), call.trailing_axes));
  }
  std::vector<MetaTensor> metas = call.op->Infer(inputs);
  for (MetaTensor& meta : metas) meta = MetaTensor(meta.dtype(), meta.dims(), meta.layout());
  NamedMetas outputs = NameResults(call, std::move(metas));
  if (!call.xshape_input) return outputs;
  if (const auto xshape = XShapeOf(inputs[*call.xshape_input]))
    outputs.push_back({"XShape", *xshape});
  return outputs;
}

std::vector<Tensor> RunOperator(const TranslatedCall& call, const std::vector<Tensor>& inputs,
                                std::span<const Tensor> outputs) {
  if (call.trailing_axes == 0) return call.op->Run(inputs, outputs);
  std::vector<Tensor> reshaped = inputs;
  Tensor& padded = reshaped[call.padded_input];
  padded = reshape(padded, WithTrailingOnes(padded.dims(), call.trailing_axes));
  return call.op->Run(reshaped, outputs);
}

// Undefined unless the op has this output. It has no elements, so it needs no kernel or memory.
Tensor RunXShape(const TranslatedCall& call, const std::vector<Tensor>& inputs) {
  if (!call.xshape_input) return {};
  const Tensor& x = inputs[*call.xshape_input];
  const std::optional<MetaTensor> xshape = XShapeOf(x.meta());
  if (!xshape) return {};
  return from_blob(static_cast<void*>(nullptr), xshape->dims(), x.dtype(), {.place = x.place()});
}

bool Matches(const MetaTensor& meta, const MetaTensor& prepared) {
  const auto fits = [](int64_t size, int64_t known) {
    return known == kUnknownDim || known == size;
  };
  return meta.dtype() == prepared.dtype() &&
         std::equal(meta.dims().begin(), meta.dims().end(), prepared.dims().begin(),
                    prepared.dims().end(), fits);
}

}  // namespace

NamedTensors run_op(std::string_view name, const NamedTensors& inputs, const Attributes& attributes,
                    const NamedTensors& outputs) {
  return NamingErrors(name, [&] {
    std::vector<Tensor> tensors;
    const auto describe = [&](const Tensor& tensor, std::string_view input) {
      tensors.push_back(tensor);
      return MetaOf(tensor, input);
    };
    const TranslatedCall call = Translate(name, Flatten(inputs, attributes, describe), &tensors);
    NamedTensors results = NameResults(call, RunOperator(call, tensors, Arrange(call, outputs)));
    if (const Tensor xshape = RunXShape(call, tensors); xshape.defined()) {
      results.push_back({"XShape", xshape});
    }
    return results;
  });
}

NamedMetas infer_op(std::string_view name, const NamedMetas& inputs, const Attributes& attributes) {
  return PreparedOp(name, inputs, attributes).outputs();
}

const api::OpInfo* api::FindOperator(std::string_view name) {
  const auto paddle = PaddleOps().find(name);
  const auto op = Operators().find(paddle != PaddleOps().end() ? paddle->second.native_name : name);
  return op != Operators().end() ? &op->second : nullptr;
}

std::vector<std::string> op_names() {
  std::set<std::string> names;
  for (const auto& [name, op] : api::PaddleOps()) names.emplace(name);
  for (const auto& [name, op] : api::Operators()) names.insert(name);
  return {names.begin(), names.end()};
}

struct PreparedOp::State {
  State(std::string_view op_name, const NamedMetas& inputs, const Attributes& attributes)
      : name(op_name),
        named(Flatten(inputs, attributes)),
        translated(Translate(name, named, nullptr)),
        outputs(Infer(translated, named.metas)) {
    for (const auto& slot : outputs) num_outputs += slot.items.size();
    num_computed = num_outputs - (outputs.contains("XShape") ? 1 : 0);
  }

  void CheckInputs(const std::vector<Tensor>& inputs) const {
    PT_CHECK(inputs.size() == named.metas.size(), kInvalidArgument,
             "it was prepared for {} input tensors, but got {}", named.metas.size(), inputs.size());
    for (const auto& [input, positions] : named.slots) {
      for (size_t i = positions.first; i < positions.first + positions.count; ++i) {
        const MetaTensor meta = MetaOf(inputs[i], input);
        PT_CHECK(Matches(meta, named.metas[i]), kInvalidArgument,
                 "input {} was prepared as {}, but is {}", input, named.metas[i], meta);
      }
    }
  }

  std::vector<Tensor> Run(const std::vector<Tensor>& inputs, std::span<const Tensor> out) const {
    CheckInputs(inputs);
    // A layout can change a result's shape, so the one that `outputs` was inferred with counts.
    std::vector<Tensor> retagged;
    for (size_t i = 0; i < inputs.size(); ++i) {
      if (inputs[i].layout() == named.metas[i].layout() || inputs[i].is_selected_rows()) continue;
      if (retagged.empty()) retagged = inputs;
      retagged[i] = inputs[i].with_layout(named.metas[i].layout());
    }
    const std::vector<Tensor>& tensors = retagged.empty() ? inputs : retagged;
    if (!translated.awaits_values) return RunOperator(translated, tensors, out);
    NamedCall sized = named;
    for (size_t i = 0; i < tensors.size(); ++i) sized.metas[i] = MetaOf(tensors[i], "an input");
    return RunOperator(Translate(name, sized, &tensors), tensors, out);
  }

  std::string name;
  NamedCall named;
  TranslatedCall translated;
  NamedMetas outputs;
  size_t num_outputs = 0;
  size_t num_computed = 0;  // All but XShape.
};

PreparedOp::PreparedOp(std::string_view name, const NamedMetas& inputs,
                       const Attributes& attributes)
    : state_(
          NamingErrors(name, [&] { return std::make_shared<State>(name, inputs, attributes); })) {}

const NamedMetas& PreparedOp::outputs() const { return state_->outputs; }

std::vector<Tensor> PreparedOp::Run(const std::vector<Tensor>& inputs) const {
  return NamingErrors(state_->name, [&] {
    std::vector<Tensor> results = state_->Run(inputs, {});
    if (results.size() < state_->num_outputs) {
      results.push_back(RunXShape(state_->translated, inputs));
    }
    return results;
  });
}

void PreparedOp::Run(const std::vector<Tensor>& inputs, const std::vector<Tensor>& outputs) const {
  NamingErrors(state_->name, [&] {
    PT_CHECK(!outputs.empty() && outputs.size() <= state_->num_outputs, kInvalidArgument,
             "it has {} outputs, but got {}", state_->num_outputs, outputs.size());
    const auto computed = std::span(outputs).first(std::min(outputs.size(), state_->num_computed));
    const TranslatedCall& call = state_->translated;
    for (size_t i = 0; i < computed.size(); ++i) {
      api::CheckArgument(computed[i], call.outputs[call.gives_list ? 0 : i]);
    }
    state_->Run(inputs, computed);
  });
}

}  // namespace pten
