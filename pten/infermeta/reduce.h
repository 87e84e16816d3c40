// Operators that fold many elements into one: along axes, or across a list of tensors.
#pragma once

#include <bitset>
#include <optional>
#include <vector>

#include "pten/core/int_array.h"
#include "pten/core/meta_tensor.h"
#include "pten/core/operator.h"

namespace pten {

using AxisSet = std::bitset<kMaxRank>;

/// The axes that `axis` names, or all of them if it is empty. Unknown ones are left out.
PT_API AxisSet ReducedAxes(const IntArray& axis, int rank);

/// The shape of any reduction over axes, in the dtype of `x`.
PT_API void ReduceInferMeta(const MetaTensor& x, const IntArray& axis, bool keepdim,
                            MetaTensor* out);

PT_API void SumInferMeta(const MetaTensor& x, const IntArray& axis, std::optional<DataType> dtype,
                         bool keepdim, MetaTensor* out);
PT_API void AddNInferMeta(const std::vector<const MetaTensor*>& inputs, MetaTensor* out);
PT_API void AddNRowsInferMeta(const std::vector<const MetaTensor*>& inputs,
                              const MetaTensor& entries, const IntArray& is_sparse,
                              const IntArray& shape, MetaTensor* out);

namespace ops {

struct sum : Operator {
  static constexpr auto InferMeta = SumInferMeta;
  static constexpr Arg kArguments[] = {
      {"x"}, {"axis", Arg::Empty{}}, {"dtype", Arg::Empty{}}, {"keepdim", false}};
};

struct add_n : Operator {
  static constexpr auto InferMeta = AddNInferMeta;
  static constexpr Arg kArguments[] = {{"inputs"}};
  static constexpr Aliasing kAliasing = Aliasing::kElementwise;
};

/// The arithmetic of `add_n` on SelectedRows, which checks the arguments. An input is empty, has
/// the result's `shape`, or `is_sparse` and holds some of its rows. `entries` is int64 [n, 2], in
/// ascending order: a row of the result, and a row that is added to it, counted through all the
/// sparse inputs. So each row of the result is computed on its own, in the order of the inputs.
struct add_n_rows : Operator {
  static constexpr auto InferMeta = AddNRowsInferMeta;
  static constexpr Arg kArguments[] = {{"inputs"}, {"entries"}, {"is_sparse"}, {"shape"}};
  static constexpr Aliasing kAliasing = Aliasing::kElementwise;  // As to the dense inputs.
};

}  // namespace ops
}  // namespace pten
