// The check of indices, which the compiler vectorises for each target.
#include <hwy/highway.h>

#include <cstdint>

#include "pten/kernels/funcs/indices.h"

HWY_BEFORE_NAMESPACE();
namespace pten::cpu::HWY_NAMESPACE {

// Sets `signs` negative if one of the indices [begin, end) is. Returns whether all lie on the axis.
template <class Index>
bool AllFit(const void* indices, int64_t begin, int64_t end, int64_t axis_size, int64_t* signs) {
  int64_t any_sign = 0;
  int64_t any_slack = 0;
  for (int64_t i = begin; i < end; ++i) {
    const int64_t index = static_cast<const Index*>(indices)[i];
    any_sign |= index;
    any_slack |= funcs::IndexSlack(index, axis_size);
  }
  *signs = any_sign;
  return any_slack >= 0;
}

}  // namespace pten::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
