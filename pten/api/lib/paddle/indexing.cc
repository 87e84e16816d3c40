#include "pten/api/lib/paddle/dialect.h"

namespace pten::api {
namespace {

void Gather(Translation& call) {
  call.Pass("X", "x");
  call.Pass("Index", "index");
  call.FindAttribute("overwrite");  // Concerns the gradient alone.
  const IntArray constant_axis = call.Get<int64_t>("axis", 0);
  call.Set("axis", call.Numbers<int64_t>({"Axis"}).value_or(constant_axis));
}

void IndexSelect(Translation& call) {
  call.Pass("X", "x");
  call.Pass("Index", "index");
  call.Set("axis", call.Get("dim", 0));
}

// A program has broadcast the operands already.
void AlongAxis(Translation& call) {
  call.Pass("Input", "arr");
  call.Pass("Index", "indices");
  call.Set("axis", call.Get<int>("Axis"));
  call.Set("broadcast", false);
  call.NameOutputs({"Result"});
}

void PutAlongAxis(Translation& call) {
  AlongAxis(call);
  call.Pass("Value", "values");
  call.Set("reduce", call.Get<std::string>("Reduce", "assign"));
  call.Set("include_self", call.Get("Include_self", true));
}

void Scatter(Translation& call) {
  call.Pass("X", "x");
  call.Pass("Ids", "index");
  call.Pass("Updates", "updates");
  call.Set("overwrite", call.Get("overwrite", true));
}

void WhereIndex(Translation& call) { call.Pass("Condition", "x"); }

void MaskedSelect(Translation& call) {
  call.Pass("X", "x");
  call.Pass("Mask", "mask");
  call.NameOutputs({"Y"});
}

PT_REGISTER_PADDLE_OPS({"gather", "gather", Gather}, {"index_select", "index_select", IndexSelect},
                       {"take_along_axis", "take_along_axis", AlongAxis},
                       {"put_along_axis", "put_along_axis", PutAlongAxis},
                       {"scatter", "scatter", Scatter}, {"where_index", "nonzero", WhereIndex},
                       {"masked_select", "masked_select", MaskedSelect});

}  // namespace
}  // namespace pten::api
