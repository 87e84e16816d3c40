#include "pten/core/selected_rows.h"

#include <algorithm>
#include <utility>

#include "pten/core/check.h"

namespace pten {

SelectedRows::SelectedRows(std::vector<int64_t> rows, int64_t height)
    : TensorBase(TensorKind::kSelectedRows), rows_(std::move(rows)), height_(height) {
  PT_CHECK(height >= 0, kInvalidArgument, "height must not be negative, but is {}", height);
  for (size_t i = 0; i < rows_.size(); ++i) {
    PT_CHECK(rows_[i] >= 0 && rows_[i] < height, kOutOfRange,
             "row {} at position {} is out of range for height {}", rows_[i], i, height);
  }
}

bool SelectedRows::HasKey(int64_t row) const {
  return std::find(rows_.begin(), rows_.end(), row) != rows_.end();
}

int64_t SelectedRows::Index(int64_t row) const {
  const auto found = std::find(rows_.begin(), rows_.end(), row);
  PT_CHECK(found != rows_.end(), kNotFound, "row {} is not among the selected rows", row);
  return found - rows_.begin();
}

DDim SelectedRows::GetCompleteDims() const {
  DDim complete = {height_};
  for (int axis = 1; axis < dims().size(); ++axis) complete.push_back(dims()[axis]);
  return complete;
}

}  // namespace pten
