// Runs an operator in every way that could change its answer, and compares it with a reference.
// The test of an operator is then a plain reference and a table of cases:
//
//   const OpUnderTest kAssign = {
//       .call = [](const Tensors& in, Tensor* out) { return assign(in[0], out); },
//       .reference = [](const Arrays& in) { return in[0]; }};
//
//   for (const DataType dtype : kAllDtypes) {
//     EXPECT_TRUE(MatchesReference(kAssign, {RandomBits(dtype, {3, 17})}));
//   }
#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <functional>
#include <vector>

#include "pten/api/all.h"
#include "pten/tests/support/array.h"
#include "pten/tests/support/errors.h"
#include "pten/tests/support/memory_form.h"

namespace pten::test {

using Tensors = std::vector<Tensor>;

// What an operator promises about its result.
enum class Result : uint8_t {
  kComputed,     // New and contiguous, or written into `out`.
  kElementwise,  // The same, and `out` may be an input.
  kView,         // In the memory of the first input. There is no `out`.
  kViewOrCopy,   // There is no `out`.
};

struct OpUnderTest {
  std::function<Tensor(const Tensors& inputs, Tensor* out)> call;
  std::function<Array(const Arrays& inputs)> reference;
  Result result = Result::kComputed;
  Match match = Match::kBits;

  // Whether a call may wait for the GPU, as it must to report a bad index.
  bool waits = false;
};

// Each of these runs on every SIMD target:
//  - inputs in the first of `forms`, with 1, 2, 3 and 8 threads, and into an `out` of each form;
//  - inputs in each form, all together and one at a time, with a guard page after and before them;
//  - for an elementwise operator, each input in each form as `out`.
// The last two take the thread counts in turn. Every run must leave its inputs, and all memory
// around its result, as they were. The first failure ends the sweep.
//
// A GPU has no targets, and in place of the thread counts it takes a full grid and grids of a few
// blocks, both orders of the emulator's threads, and both widths of index.
//
// Large cases save time with fewer `forms`.
testing::AssertionResult MatchesReference(const OpUnderTest& op, const Arrays& inputs,
                                          const std::vector<Form>& forms = AllForms());

// `values` as each kind of argument: constants, a tensor, a strided int64 tensor, and a list of
// tensors. Those that are not int64 are int32, where the values fit.
std::vector<IntArray> SpellingsOf(const std::vector<int64_t>& values);

// `values`, with the one at `position` not known until the graph runs.
template <class T>
NumberArray<T> WithUnknown(NumberArray<T> values, size_t position) {
  values.set_unknown(position);
  return values;
}

}  // namespace pten::test
