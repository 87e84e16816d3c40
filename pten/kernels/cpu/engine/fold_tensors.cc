#include "pten/kernels/cpu/engine/fold_tensors.h"

#include <absl/container/inlined_vector.h>

#include <algorithm>
#include <optional>
#include <span>

#include "pten/core/ceil_div.h"
#include "pten/core/overlap.h"
#include "pten/kernels/cpu/engine/accumulator.h"
#include "pten/kernels/funcs/selected_rows.h"

namespace pten::cpu {
namespace {

using enum Accumulator::Order;
using funcs::RowEntry;

// A tensor, as an operand of a TileGrid that has been moved to another address.
struct Placement {
  Patch In(const Tile& tile) const {
    Patch patch = tile.operands[operand];
    patch.data = origin + (patch.data - operand_origin);
    return patch;
  }

  size_t operand;
  const std::byte* operand_origin;
  std::byte* origin;
};

// A TileGrid takes only a few operands, so tensors with the same strides share one.
class SharedStrides {
 public:
  explicit SharedStrides(const DenseTensor& first) : operands_{&first} {}

  // Nothing if `x` needs an operand of its own, and there is no room for one.
  std::optional<Placement> Place(const DenseTensor& x) {
    const auto matches = [&](const DenseTensor* operand) {
      return (x.is_contiguous() && operand->is_contiguous()) || x.strides() == operand->strides();
    };
    const auto k =
        static_cast<size_t>(std::ranges::find_if(operands_, matches) - operands_.begin());
    if (k == kMaxOperands) return std::nullopt;
    if (k == operands_.size()) operands_.push_back(&x);
    return Placement{k, operands_[k]->unchecked_data(), x.unchecked_data()};
  }

  std::span<const DenseTensor* const> operands() const { return operands_; }

 private:
  absl::InlinedVector<const DenseTensor*, kMaxOperands> operands_;
};

// Whose memory order to walk in. If most inputs are channels-last, it is cheaper to transpose their
// total than each of them.
const DenseTensor& LeaderOf(const std::vector<const DenseTensor*>& inputs, const DenseTensor& out) {
  const auto is_view = [](const DenseTensor* x) {
    return !x->is_contiguous() && !MayOverlapItself(x->meta());
  };
  const bool most_are = 2 * std::ranges::count_if(inputs, is_view) > std::ssize(inputs);
  return most_are ? **std::ranges::find_if(inputs, is_view) : out;
}

// The inputs of FoldSelectedRows.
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

void FoldTensors(const CPUContext& ctx, const FoldLoops& loops,
                 const std::vector<const DenseTensor*>& inputs, const DenseTensor& out) {
  if (out.numel() == 0) return;
  const TotalsCodec codec(ctx.simd_target(), out.dtype(), out.dtype());
  SharedStrides strides(LeaderOf(inputs, out));
  const Placement output = *strides.Place(out);
  absl::InlinedVector<Placement, 16> terms;
  std::vector<DenseTensor> copies;
  for (const DenseTensor* x : inputs) {
    if (x->numel() == 0) continue;
    std::optional<Placement> term = strides.Place(*x);
    if (!term) {
      Copy(ctx, *x, copies.emplace_back(ctx.allocator(), MetaTensor(out.dtype(), out.dims())));
      term = strides.Place(copies.back());
    }
    terms.push_back(*term);
  }

  const TileGrid grid(strides.operands(), codec.capacity());
  const int64_t grain =
      CeilDiv(grid.grain() * std::ssize(strides.operands()), std::ssize(terms) + 1);
  ctx.ParallelFor(grid.size(), grain, [&](int64_t begin, int64_t end) {
    grid.ForEach(begin, end, [&](const Tile& tile) {
      Accumulator accumulator(loops, codec, tile.extent, kLeftToRight);
      for (const Placement& term : terms) accumulator.Add(term.In(tile));
      accumulator.FinishInto(output.In(tile));
    });
  });
}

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
      Accumulator accumulator(loops, codec, extent, kLeftToRight);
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
