#include "pten/kernels/cpu/engine/reduce/fold_tensors.h"

#include <absl/container/inlined_vector.h>
#include <hwy/cache_control.h>

#include <algorithm>
#include <span>

#include "pten/core/ceil_div.h"
#include "pten/kernels/cpu/engine/reduce/accumulator.h"
#include "pten/kernels/cpu/engine/streaming.h"
#include "pten/kernels/tensor_terms.h"

namespace pten::cpu {
namespace {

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

  bool HasRoomFor(const DenseTensor& x) const { return Find(x) < kMaxOperands; }

  Placement Place(const DenseTensor& x) {
    const size_t k = Find(x);
    if (k == operands_.size()) operands_.push_back(&x);
    return {k, operands_[k]->unchecked_data(), x.unchecked_data()};
  }

  std::span<const DenseTensor* const> operands() const { return operands_; }

 private:
  size_t Find(const DenseTensor& x) const {
    const auto matches = [&](const DenseTensor* operand) {
      return (x.is_contiguous() && operand->is_contiguous()) || x.strides() == operand->strides();
    };
    return static_cast<size_t>(std::ranges::find_if(operands_, matches) - operands_.begin());
  }

  absl::InlinedVector<const DenseTensor*, kMaxOperands> operands_;
};

}  // namespace

void FoldTensors(const CPUContext& ctx, const FoldLoops& loops,
                 const std::vector<const DenseTensor*>& inputs, const DenseTensor& out) {
  if (out.numel() == 0) return;
  const TotalsCodec codec(ctx.simd_target(), out.dtype(), out.dtype(), loops.widens);
  SharedStrides strides(LeaderOf(inputs, out));
  const Placement output = strides.Place(out);
  absl::InlinedVector<Placement, 16> terms;
  std::vector<DenseTensor> copies;
  for (const DenseTensor* x : inputs) {
    if (x->numel() == 0) continue;
    if (!strides.HasRoomFor(*x)) {  // Rare. A contiguous copy shares the operand of `out`.
      Copy(ctx, *x, copies.emplace_back(ctx.allocator(), MetaTensor(out.dtype(), out.dims())));
      x = &copies.back();
    }
    terms.push_back(strides.Place(*x));
  }

  const TileGrid grid(strides.operands(), codec.capacity());
  const int64_t grain =
      CeilDiv(grid.grain() * std::ssize(strides.operands()), std::ssize(terms) + 1);
  const bool may_stream = IsWorthStreaming(ctx, out, inputs);
  ctx.ParallelFor(grid.size(), grain, [&](int64_t begin, int64_t end) {
    grid.ForEach(begin, end, [&](const Tile& tile) {
      Accumulator accumulator(loops, codec, tile.extent, Accumulator::Order::kLeftToRight);
      for (const Placement& term : terms) accumulator.Add(term.In(tile));
      accumulator.FinishInto(output.In(tile), may_stream);
    });
    if (may_stream) hwy::FlushStream();
  });
}

}  // namespace pten::cpu
