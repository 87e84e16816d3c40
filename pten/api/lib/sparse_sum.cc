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

// What an input stands for. A value of shape [0], which is what no rows sum to, has a height but
// says nothing of the shape of a row.
struct Summand {
  explicit Summand(const DenseTensor& x) : meta(x.meta()) {}
  explicit Summand(const SelectedRows& x)
      : meta(x.dtype(), x.GetCompleteDims()), has_row_shape(x.dims() != DDim{0}) {}

  bool Fits(const Summand& other) const {
    if (has_row_shape && other.has_row_shape) return meta.dims() == other.meta.dims();
    return meta.dims()[0] == other.meta.dims()[0];
  }

  MetaTensor meta;
  bool has_row_shape = true;
};

// The shape of the dense tensor that the sum stands for.
DDim CompleteShape(const std::vector<Tensor>& inputs, const std::vector<Tensor>& values) {
  std::optional<Summand> sum;
  for (size_t i = 0; i < inputs.size(); ++i) {
    PT_CHECK(values[i].dtype() == values[0].dtype(), kInvalidArgument,
             "inputs must have one dtype, {}, but inputs[{}] is {}", values[0].dtype(), i,
             values[i].dtype());
    const SelectedRows* sparse = AsSparse(inputs[i]);
    if (sparse ? !sparse->has_allocation() : values[i].numel() == 0) continue;
    const Summand x = sparse ? Summand(*sparse) : Summand(values[i].dense());
    PT_CHECK(x.meta.rank() > 0, kInvalidArgument,
             "inputs[{}] must have rows, to be added to a SelectedRows, but is {}", i, x.meta);
    PT_CHECK(!sum || sum->Fits(x), kInvalidArgument,
             "inputs must have one shape, {}, but inputs[{}] stands for {}", sum->meta.dims(), i,
             x.meta.dims());
    if (!sum || !sum->has_row_shape) sum = x;
  }
  return sum ? sum->meta.dims() : values.back().dims();
}

std::span<RowEntry> View(const Tensor& entries) {
  return {static_cast<RowEntry*>(entries.data()), static_cast<size_t>(entries.dims()[0])};
}

// The `entries` of ops::add_n_rows, for a dense result. They are in host memory, as row ids are.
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
    for (int64_t i = 0; i < std::ssize(entries); ++i) {
      RowEntry& entry = entries[static_cast<size_t>(i)];
      rows[static_cast<size_t>(entry.source)] = entry.row;
      entry = {i, i};
    }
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

// Hands a sparse result to the caller. An `out` that is defined is a SelectedRows.
Tensor Deliver(SelectedRows sum, Tensor* out) {
  if (out == nullptr) return Tensor(std::make_shared<SelectedRows>(std::move(sum)));
  if (!out->defined()) out->set_impl(std::make_shared<SelectedRows>());
  SelectedRows& target = *AsSparse(*out);
  const bool fits = !target.has_allocation() ||
                    (target.dtype() == sum.dtype() && Summand(target).Fits(Summand(sum)));
  PT_CHECK(fits, kInvalidArgument, "out must stand for {}, like the result, but stands for {}",
           Summand(sum).meta, Summand(target).meta);
  PT_CHECK(!target.has_allocation() || SiteOf(target.place()) == sum.place(), kInvalidArgument,
           "out must be on {}, where the operator runs, but is on {}", sum.place(), target.place());
  target = std::move(sum);
  return *out;
}

}  // namespace

Tensor SparseSum(const std::vector<Tensor>& inputs, Tensor* out) {
  std::vector<Tensor> values = ValuesOf(inputs);
  if (std::ranges::none_of(inputs, &Tensor::is_selected_rows)) return Call<ops::add_n>(out, values);

  const DDim complete = CompleteShape(inputs, values);
  const Tensor entries = SortedEntries(inputs);
  IntArray is_sparse;
  for (const Tensor& x : inputs) is_sparse.push_back(x.is_selected_rows() ? 1 : 0);

  if (std::ranges::any_of(inputs, &Tensor::is_dense_tensor) || (out && out->is_dense_tensor())) {
    for (size_t i = 0; i < values.size(); ++i) {
      if (is_sparse[i] != 0) CopyIfOverwritten(&values[i], out);
    }
    return Call<ops::add_n_rows>(out, values, entries, is_sparse, IntArray(complete));
  }

  SelectedRows sum(Compact(View(entries)), complete[0]);
  DDim shape = sum.rows().empty() ? DDim{0} : complete;
  shape[0] = std::ssize(sum.rows());
  *sum.mutable_value() =
      Call<ops::add_n_rows>(nullptr, values, entries, is_sparse, IntArray(shape)).dense();
  return Deliver(std::move(sum), out);
}

}  // namespace pten::api
