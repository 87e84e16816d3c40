#include "pten/kernels/gpu/engine/reduce/fold_selected_rows.h"

#include <algorithm>
#include <span>

#include "pten/kernels/funcs/selected_rows.h"
#include "pten/kernels/gpu/engine/pack.h"
#include "pten/kernels/gpu/engine/reduce/fold_tensors.h"
#include "pten/kernels/scratch.h"
#include "pten/kernels/tensor_terms.h"

namespace pten::gpu {
namespace {

using funcs::RowEntry;
using Row = RowLists::Row;

template <class T>
Scratch<T> OnDevice(const GPUContext& ctx, const std::vector<T>& table) {
  Scratch<T> copy(ctx, std::ssize(table));
  ctx.Upload(static_cast<void*>(copy.data()), static_cast<const void*>(table.data()),
             copy.size_bytes());
  return copy;
}

// Rows to compute, and the addresses of their terms.
class RowTable {
 public:
  explicit RowTable(int64_t row_bytes) : row_bytes_(row_bytes) {}

  void StartRow(std::byte* out) {
    rows_.back().out = out;
    rows_.push_back({nullptr, std::ssize(terms_)});
  }

  void AddTerm(const std::byte* term) {
    terms_.push_back(term);
    ++rows_.back().first_term;
  }

  void Fold(const GPUContext& ctx, const FoldKernels& kernels, DataType dtype) const {
    if (terms_.empty()) return;
    const bool has_packs =
        kernels.packs.rows != nullptr && row_bytes_ % kPackBytes == 0 &&
        std::ranges::all_of(rows_, [](const Row& row) { return IsAligned(row.out); }) &&
        std::ranges::all_of(terms_, [](const std::byte* term) { return IsAligned(term); });
    const auto rows = OnDevice(ctx, rows_);
    const auto terms = OnDevice(ctx, terms_);
    const Divisor<int64_t> width(row_bytes_ / (has_packs ? kPackBytes : ElementSize(dtype)));
    (has_packs ? kernels.packs : kernels.elements)
        .rows(ctx, {rows.data(), terms.data(), std::ssize(rows_) - 1, width});
  }

 private:
  int64_t row_bytes_;
  std::vector<Row> rows_ = {{nullptr, 0}};  // With one more, where the last row's terms end.
  std::vector<const std::byte*> terms_;
};

// The entries of each row that has some.
std::vector<std::span<const RowEntry>> ByRow(const DenseTensor& entries) {
  std::vector<std::span<const RowEntry>> rows;
  const auto* next = static_cast<const RowEntry*>(entries.data());
  const RowEntry* const end = next + entries.dims()[0];
  while (next != end) {
    const RowEntry* const first = next;
    while (next != end && next->row == first->row) ++next;
    rows.emplace_back(first, next);
  }
  return rows;
}

}  // namespace

void FoldSelectedRows(const GPUContext& ctx, const FoldKernels& kernels,
                      const std::vector<const DenseTensor*>& inputs, const DenseTensor& entries,
                      const IntArray& is_sparse, const DenseTensor& out) {
  if (out.numel() == 0) return;
  const int64_t height = out.dims()[0];
  const int64_t row_bytes = out.numel() / height * ElementSize(out.dtype());
  const RowTerms terms(inputs, is_sparse, row_bytes);
  const auto listed = ByRow(entries);

  // The fold of the dense inputs writes every row, perhaps over one of them. So the listed rows are
  // computed before it, and put in place after it.
  const bool lists_all = std::ssize(listed) == height;
  const Scratch<std::byte> aside(ctx, lists_all ? 0 : std::ssize(listed) * row_bytes);
  RowTable sums(row_bytes);
  RowTable moves(row_bytes);
  std::byte* sum = lists_all ? out.unchecked_data() : aside.data();
  for (const std::span<const RowEntry> row_entries : listed) {
    const int64_t row = row_entries[0].row;
    sums.StartRow(sum);
    terms.ForEach(row, row_entries, [&](const std::byte* term) { sums.AddTerm(term); });
    if (!lists_all) {
      moves.StartRow(out.unchecked_data() + row * row_bytes);
      moves.AddTerm(sum);
    }
    sum += row_bytes;
  }
  sums.Fold(ctx, kernels, out.dtype());
  if (lists_all) return;

  std::vector<const DenseTensor*> dense;
  for (size_t k = 0; k < inputs.size(); ++k) {
    if (is_sparse[k] == 0) dense.push_back(inputs[k]);
  }
  FoldTensors(ctx, kernels, dense, out);
  moves.Fold(ctx, kernels, out.dtype());
}

}  // namespace pten::gpu
