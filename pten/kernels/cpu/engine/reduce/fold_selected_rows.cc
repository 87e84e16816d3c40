#include "pten/kernels/cpu/engine/reduce/fold_selected_rows.h"

#include <absl/container/inlined_vector.h>

#include <algorithm>
#include <span>

#include "pten/core/ceil_div.h"
#include "pten/kernels/cpu/engine/reduce/accumulator.h"
#include "pten/kernels/funcs/selected_rows.h"

namespace pten::cpu {
namespace {

using funcs::RowEntry;

// Finds the terms of a row among the inputs.
class RowTerms {
 public:
  RowTerms(const std::vector<const DenseTensor*>& inputs, const IntArray& is_sparse,
           int64_t row_bytes)
      : row_bytes_(row_bytes) {
    int64_t sources = 0;
    for (size_t k = 0; k < inputs.size(); ++k) {
      if (inputs[k]->numel() == 0) continue;
      (is_sparse[k] != 0 ? sparse_ : dense_).push_back({inputs[k]->unchecked_data(), sources});
      if (is_sparse[k] != 0) sources += inputs[k]->dims()[0];
    }
  }

  // Calls `visit` on the start of each term of `row`, in the order of the inputs.
  void ForEach(int64_t row, std::span<const RowEntry> entries, const auto& visit) const {
    const auto* dense = dense_.begin();
    for (const RowEntry& entry : entries) {
      const auto is_before = [&](const Input& input) { return input.sources <= entry.source; };
      for (; dense != dense_.end() && is_before(*dense); ++dense) {
        visit(dense->data + row * row_bytes_);
      }
      const Input& sparse = std::ranges::partition_point(sparse_, is_before)[-1];
      visit(sparse.data + (entry.source - sparse.sources) * row_bytes_);
    }
    for (; dense != dense_.end(); ++dense) visit(dense->data + row * row_bytes_);
  }

 private:
  struct Input {
    std::byte* data;
    int64_t sources;  // The rows of all the sparse inputs before it.
  };

  int64_t row_bytes_;
  absl::InlinedVector<Input, 8> dense_;
  absl::InlinedVector<Input, 8> sparse_;
};

}  // namespace

void FoldSelectedRows(const CPUContext& ctx, const FoldLoops& loops,
                      const std::vector<const DenseTensor*>& inputs, const DenseTensor& entries,
                      const IntArray& is_sparse, const DenseTensor& out) {
  if (out.numel() == 0) return;
  const TotalsCodec codec(ctx.simd_target(), out.dtype(), out.dtype());
  const int64_t size = codec.input_size();
  const int64_t height = out.dims()[0];
  const int64_t width = out.numel() / height;
  const RowTerms terms(inputs, is_sparse, width * size);
  const std::span all(static_cast<const RowEntry*>(entries.data()),
                      static_cast<size_t>(entries.dims()[0]));

  // `rows` is 1 unless there are no entries, when they are one array in every input.
  const auto fold = [&](int64_t row, int64_t rows, std::span<const RowEntry> row_entries) {
    std::byte* target = out.unchecked_data() + row * width * size;
    for (int64_t col = 0; col < rows * width; col += codec.capacity()) {
      const Extent extent = {1, std::min(codec.capacity(), rows * width - col)};
      Accumulator accumulator(loops, codec, extent, Accumulator::Order::kLeftToRight);
      terms.ForEach(row, row_entries, [&](std::byte* term) {
        accumulator.Add({term + col * size, 0, size});
      });
      accumulator.FinishInto({target + col * size, 0, size});
    }
  };

  const int64_t grain = CeilDiv(kGrainBytes, width * size);
  ctx.ParallelFor(height, grain, [&](int64_t begin, int64_t end) {
    auto next = std::ranges::lower_bound(all, begin, {}, &RowEntry::row);
    for (int64_t row = begin; row < end;) {
      const auto first = next;
      while (next != all.end() && next->row == row) ++next;
      // A run of rows stops at each grain, so that it is the same for every thread count.
      const int64_t stop = std::min(next != all.end() ? next->row : end, (row / grain + 1) * grain);
      const int64_t rows = next != first ? 1 : stop - row;
      fold(row, rows, {first, next});
      row += rows;
    }
  });
}

}  // namespace pten::cpu
