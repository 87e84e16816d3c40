#include "pten/kernels/gpu/engine/reduce/fold_tensors.h"

#include <absl/container/inlined_vector.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <functional>

#include "pten/core/overlap.h"
#include "pten/kernels/gpu/engine/copy.h"
#include "pten/kernels/gpu/engine/pack.h"
#include "pten/kernels/reduction.h"
#include "pten/kernels/tensor_terms.h"
#include "pten/kernels/views.h"

namespace pten::gpu {
namespace {

using Inputs = std::vector<const DenseTensor*>;

// Whether neighbours in row-major order lie so far apart that it pays to transpose it by tiles.
bool IsTransposed(const DenseTensor& x) {
  if (x.is_contiguous() || MayOverlapItself(x.meta())) return false;
  const auto is_long = [](int64_t size) { return size > 1; };
  return std::any_of(x.dims().begin() + MemoryOrder(x).at(-1) + 1, x.dims().end(), is_long);
}

class BatchBuilder {
 public:
  explicit BatchBuilder(const DenseTensor& out) : out_(out) { batch_.out = out.unchecked_data(); }

  // False if there is no room for it.
  bool Add(const GPUContext& ctx, const DenseTensor& x) {
    const bool transposes = IsTransposed(x);
    const DDim& strides = transposes || x.is_contiguous() ? out_.strides() : x.strides();
    const auto layout = std::ranges::find(layouts_, strides) - layouts_.begin();
    if (batch_.count == TensorBatch::kMaxTerms || layout == TensorBatch::kMaxLayouts) return false;
    if (layout == std::ssize(layouts_)) layouts_.push_back(strides);
    batch_.layouts[batch_.count] = static_cast<uint8_t>(layout);
    batch_.terms[batch_.count++] =
        (transposes ? copies_.emplace_back(Packed(ctx, x)) : x).unchecked_data();
    return true;
  }

  void Launch(const GPUContext& ctx, const FoldKernels& kernels, const std::byte* carry_in,
              std::byte* carry_out) {
    batch_.carry_in = carry_in;
    batch_.carry_out = carry_out;
    const Axes axes = MergedAxes();
    if (kernels.packs.tensors != nullptr && HasPacks(axes)) {
      const int64_t pack = kPackBytes / ElementSize(out_.dtype());
      kernels.packs.tensors(ctx, Along(axes, pack));
      batch_.first = out_.numel() - axes[0].size % pack;
    }
    if (batch_.first < out_.numel()) kernels.elements.tensors(ctx, Along(axes, 1));
  }

 private:
  struct Axis {
    int64_t size;
    std::array<int64_t, TensorBatch::kMaxLayouts> strides;
  };
  using Axes = absl::InlinedVector<Axis, kMaxRank>;

  // Innermost first.
  Axes MergedAxes() const {
    Axes axes;
    for (int a = out_.dims().size() - 1; a >= 0; --a) {
      Axis axis = {out_.dims()[a], {}};
      if (axis.size == 1) continue;
      bool merges = !axes.empty();
      for (size_t k = 0; k < layouts_.size(); ++k) {
        axis.strides[k] = layouts_[k][a] * ElementSize(out_.dtype());
        merges = merges && axis.strides[k] == axes.back().strides[k] * axes.back().size;
      }
      if (merges) {
        axes.back().size *= axis.size;
      } else {
        axes.push_back(axis);
      }
    }
    if (axes.empty()) axes.push_back({1, {}});
    return axes;
  }

  // A single axis may end in a few elements that are not a pack.
  bool HasPacks(const Axes& axes) const {
    const int64_t size = ElementSize(out_.dtype());
    const int64_t row_bytes = axes[0].size * size;
    bool has_packs = axes.size() == 1 ? row_bytes >= kPackBytes : row_bytes % kPackBytes == 0;
    for (size_t k = 0; k < layouts_.size(); ++k) {
      has_packs &= axes[0].strides[k] == size;
      for (size_t a = 1; a < axes.size(); ++a) has_packs &= axes[a].strides[k] % kPackBytes == 0;
    }
    const auto is_aligned = [](const std::byte* data) { return IsAligned(data); };
    return has_packs && is_aligned(batch_.out) && std::ranges::all_of(batch_.terms, is_aligned);
  }

  TensorBatch Along(Axes axes, int64_t pack) const {
    axes[0].size /= pack;
    for (int64_t& stride : axes[0].strides) stride *= pack;
    TensorBatch batch = batch_;
    for (const Axis& axis : axes) batch.offsets.Append(axis.size, axis.strides);
    return batch;
  }

  const DenseTensor& out_;
  TensorBatch batch_;
  absl::InlinedVector<DDim, TensorBatch::kMaxLayouts> layouts_;
  std::vector<DenseTensor> copies_;
};

void FoldInBatches(const GPUContext& ctx, const FoldKernels& kernels, const Inputs& terms,
                   const DenseTensor& out) {
  DenseTensor carry;  // Not `out`, which may be a term that is still to come.
  auto next = terms.begin();
  do {
    BatchBuilder batch(out);
    while (next != terms.end() && batch.Add(ctx, **next)) ++next;
    const std::byte* carry_in = carry.has_allocation() ? carry.unchecked_data() : nullptr;
    if (next != terms.end() && carry_in == nullptr) {
      carry = DenseTensor(ctx.allocator(), MetaTensor(ComputeDataType(out.dtype()), out.dims()));
    }
    batch.Launch(ctx, kernels, carry_in, next != terms.end() ? carry.unchecked_data() : nullptr);
  } while (next != terms.end());
}

}  // namespace

void FoldTensors(const GPUContext& ctx, const FoldKernels& kernels, const Inputs& inputs,
                 const DenseTensor& out) {
  if (out.numel() == 0) return;
  Inputs terms = inputs;
  std::erase_if(terms, [](const DenseTensor* x) { return x->numel() == 0; });
  const DenseTensor& leader = LeaderOf(terms, out);
  if (!IsTransposed(leader)) return FoldInBatches(ctx, kernels, terms, out);

  const DDim order = MemoryOrder(leader);
  std::vector<DenseTensor> permuted;
  permuted.reserve(terms.size());
  for (const DenseTensor*& x : terms) x = &permuted.emplace_back(Permuted(*x, order));
  const DenseTensor total(ctx.allocator(), MetaTensor(out.dtype(), terms[0]->dims()));
  FoldInBatches(ctx, kernels, terms, total);
  Copy(ctx, total, Permuted(out, order));
}

}  // namespace pten::gpu
