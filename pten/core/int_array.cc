#include "pten/core/int_array.h"

#include "pten/core/check.h"

namespace pten {

template <class T>
void NumberArray<T>::Spill(T value) {
  if (spilled_.empty()) spilled_.assign(inline_.begin(), inline_.end());
  spilled_.push_back(value);
}

template <class T>
std::string NumberArray<T>::DebugString() const {
  std::vector<std::string> items;
  items.reserve(size());
  for (size_t i = 0; i < size(); ++i) items.push_back(known(i) ? fmt::to_string((*this)[i]) : "?");
  return fmt::format("[{}]", fmt::join(items, ", "));
}

template void IntArray::Spill(int64_t);
template void FloatArray::Spill(double);
template std::string IntArray::DebugString() const;
template std::string FloatArray::DebugString() const;

}  // namespace pten
