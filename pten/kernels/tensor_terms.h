// Where the terms lie when a list of tensors is folded into one, as by add_n.
#pragma once

#include <absl/container/inlined_vector.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "pten/core/dense_tensor.h"
#include "pten/core/int_array.h"
#include "pten/core/overlap.h"
#include "pten/kernels/funcs/selected_rows.h"

namespace pten {

// Whose memory order to walk in. If most inputs are channels-last, it is cheaper to transpose their
// total than each of them.
inline const DenseTensor& LeaderOf(const std::vector<const DenseTensor*>& inputs,
                                   const DenseTensor& out) {
  const auto is_view = [](const DenseTensor* x) {
    return !x->is_contiguous() && !MayOverlapItself(x->meta());
  };
  const bool most_are = 2 * std::ranges::count_if(inputs, is_view) > std::ssize(inputs);
  return most_are ? **std::ranges::find_if(inputs, is_view) : out;
}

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
  void ForEach(int64_t row, std::span<const funcs::RowEntry> entries, const auto& visit) const {
    const auto* dense = dense_.begin();
    for (const funcs::RowEntry& entry : entries) {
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

}  // namespace pten
