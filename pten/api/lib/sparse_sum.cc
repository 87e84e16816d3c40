#include "pten/api/lib/sparse_sum.h"

#include <algorithm>
#include <memory>
#include <optional>
#include <span>
#include <utility>

#include "pten/api/include/creation.h"
#include "pten/api/include/elementwise.h"
#include "pten/api/lib/call.h"
#include "pten/core/overlap.h"
#include "pten/core/selected_rows.h"
#include "pten/infermeta/reduce.h"
#include "pten/kernels/funcs/selected_rows.h"

namespace pten::api {
namespace {

using funcs::RowEntry;

SelectedRows* AsSparse(const Tensor& tensor) {
  return tensor.is_selected_rows() ? static_cast<SelectedRows*>(tensor.impl().get()) : nullptr;
}

// A SelectedRows can be edited after it is made, so nothing about it is taken on trust.
void CheckRows(const SelectedRows& x, size_t position) {
  const std::vector<int64_t>& rows = x.rows();
  PT_CHECK(x.height() >= 0, kInvalidArgument, "inputs[{}] has the negative height {}", position,
           x.height());
  const bool has_values = x.dims().size() > 0 && std::cmp_equal(x.dims()[0], rows.size());
  PT_CHECK(x.has_allocation() ? has_values : rows.empty(), kInvalidArgument,
           "inputs[{}] must have a value for each of its {} rows, but its value has {}", position,
           rows.size(), x.has_allocation() ? fmt::format("shape {}", x.dims()) : "no memory");
  for (size_t i = 0; i < rows.size(); ++i) {
    PT_CHECK(rows[i] >= 0 && rows[i] < x.height(), kOutOfRange,
             "row {} at position {} of inputs[{}] is out of range for height {}", rows[i], i,
             position, x.height());
  }
}

// What each input holds. One without memory holds an empty tensor, like that of another input.
std::vector<Tensor> ValuesOf(const std::vector<Tensor>& inputs) {
  const auto model = std::ranges::find_if(inputs, &Tensor::has_allocation);
  std::vector<Tensor> values;
  for (const Tensor& x : inputs) {
    const SelectedRows* sparse = AsSparse(x);
    if (sparse != nullptr) CheckRows(*sparse, values.size());
    if (x.defined() && !x.has_allocation() && model != inputs.end()) {
      values.push_back(empty({0}, model->dtype(), model->place()));
    } else {
      values.push_back(sparse ? Tensor(std::make_shared<DenseTensor>(sparse->value())) : x);
    }
  }
  CheckArgument(values, "inputs");
  return values;
}

// The dense tensor that the sum stands for.
MetaTensor CompleteMeta(const std::vector<Tensor>& inputs, const std::vector<Tensor>& values) {
  // A value of shape [0], which is what no rows sum to, says nothing of the shape of a row.
  const auto is_shapeless = [](const Tensor& value) { return value.dims() == DDim{0}; };
  std::optional<MetaTensor> complete;
  for (const bool shapeless : {false, true}) {
    for (size_t i = 0; i < inputs.size(); ++i) {
      const SelectedRows* sparse = AsSparse(inputs[i]);
      const bool is_skipped = sparse ? !sparse->has_allocation() : values[i].numel() == 0;
      if (is_skipped || is_shapeless(values[i]) != shapeless) continue;
      MetaTensor meta = values[i].meta();
      if (sparse != nullptr) meta.set_dims(sparse->GetCompleteDims());
      if (!complete) complete = meta;
      const DDim& dims = complete->dims();
      const bool fits =
          shapeless ? dims.size() > 0 && dims[0] == meta.dims()[0] : dims == meta.dims();
      PT_CHECK(fits && meta.dtype() == complete->dtype(), kInvalidArgument,
               "inputs must have one dtype and shape, {}, but inputs[{}] stands for {}", *complete,
               i, meta);
    }
  }
  return complete.value_or(values.back().meta());
}

std::span<RowEntry> View(const Tensor& entries) {
  return {static_cast<RowEntry*>(entries.data()), static_cast<size_t>(entries.dims()[0])};
}

// The `entries` of ops::add_n_rows, for a dense result.
Tensor SortedEntries(const std::vector<Tensor>& inputs) {
  int64_t count = 0;
  for (const Tensor& x : inputs) count += AsSparse(x) ? std::ssize(AsSparse(x)->rows()) : 0;
  Tensor tensor = empty({count, 2}, DataType::INT64);
  const std::span<RowEntry> entries = View(tensor);
  size_t source = 0;
  for (const Tensor& x : inputs) {
    if (!x.is_selected_rows()) continue;
    for (const int64_t row : AsSparse(x)->rows()) {
      entries[source] = {row, static_cast<int64_t>(source)};
      ++source;
    }
  }
  std::ranges::sort(entries);
  return tensor;
}

// Returns the rows of a sparse result, and points the entries at their positions in it. As in
// Paddle, they keep the order of the inputs if none repeats, and else ascend.
std::vector<int64_t> Compact(std::span<RowEntry> entries) {
  std::vector<int64_t> rows;
  if (std::ranges::adjacent_find(entries, {}, &RowEntry::row) == entries.end()) {
    rows.resize(entries.size());
    for (const RowEntry& entry : entries) rows[static_cast<size_t>(entry.source)] = entry.row;
    for (int64_t i = 0; RowEntry & entry : entries) entry = {i, i}, ++i;
    return rows;
  }
  for (RowEntry& entry : entries) {
    if (rows.empty() || rows.back() != entry.row) rows.push_back(entry.row);
    entry.row = std::ssize(rows) - 1;
  }
  return rows;
}

// A stored row moves to another position, so a value that is also `out` cannot be summed in place.
void CopyIfOverwritten(Tensor* value, const Tensor* out) {
  if (out == nullptr || !out->defined()) return;
  if (OverlapOf(DenseOf(*out, "out"), value->dense()) == Overlap::kIdentical)
    *value = assign(*value);
}

void CheckSparseOut(const SelectedRows& out, const MetaTensor& complete) {
  if (!out.has_allocation()) return;
  const bool is_shapeless = out.dims() == DDim{0} || complete.rank() == 1;
  const bool fits =
      is_shapeless ? out.height() == complete.dims()[0] : out.GetCompleteDims() == complete.dims();
  PT_CHECK(fits && out.dtype() == complete.dtype(), kInvalidArgument,
           "out must stand for {}, like the result, but stands for {}{}", complete, out.dtype(),
           out.GetCompleteDims());
}

}  // namespace

Tensor SparseSum(const std::vector<Tensor>& inputs, Tensor* out) {
  std::vector<Tensor> values = ValuesOf(inputs);
  if (std::ranges::none_of(inputs, &Tensor::is_selected_rows)) return Call<ops::add_n>(out, values);

  const MetaTensor complete = CompleteMeta(inputs, values);
  const Tensor entries = SortedEntries(inputs);
  IntArray is_sparse;
  for (const Tensor& x : inputs) is_sparse.push_back(x.is_selected_rows() ? 1 : 0);

  if (std::ranges::any_of(inputs, &Tensor::is_dense_tensor) || (out && out->is_dense_tensor())) {
    for (size_t i = 0; i < values.size(); ++i) {
      if (is_sparse[i] != 0) CopyIfOverwritten(&values[i], out);
    }
    return Call<ops::add_n_rows>(out, values, entries, is_sparse, IntArray(complete.dims()));
  }

  SelectedRows* target = out != nullptr ? AsSparse(*out) : nullptr;
  if (target != nullptr) CheckSparseOut(*target, complete);
  SelectedRows sum(Compact(View(entries)), complete.dims()[0]);
  DDim shape = sum.rows().empty() ? DDim{0} : complete.dims();
  shape[0] = std::ssize(sum.rows());
  *sum.mutable_value() =
      Call<ops::add_n_rows>(nullptr, values, entries, is_sparse, IntArray(shape)).dense();
  if (target != nullptr) {
    *target = std::move(sum);
    return *out;
  }
  Tensor result(std::make_shared<SelectedRows>(std::move(sum)));
  if (out != nullptr) out->set_impl(result.impl());
  return result;
}

}  // namespace pten::api
