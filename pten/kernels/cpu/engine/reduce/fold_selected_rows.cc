#include "pten/kernels/cpu/engine/reduce/fold_selected_rows.h"

#include <algorithm>
#include <span>

#include "pten/core/ceil_div.h"
#include "pten/kernels/cpu/engine/reduce/accumulator.h"
#include "pten/kernels/funcs/selected_rows.h"
#include "pten/kernels/tensor_terms.h"

namespace pten::cpu {

using funcs::RowEntry;

void FoldSelectedRows(const CPUContext& ctx, const FoldLoops& loops,
                      const std::vector<const DenseTensor*>& inputs, const DenseTensor& entries,
                      const IntArray& is_sparse, const DenseTensor& out) {
  if (out.numel() == 0) return;
  const TotalsCodec codec(ctx.simd_target(), out.dtype(), out.dtype(), loops.widens);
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
