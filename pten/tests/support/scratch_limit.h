#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <vector>

#include "pten/api/all.h"

namespace pten::test {

// Whether `call` holds no more than the size of `inputs` plus 16 MiB at once, beside its result,
// with 1 and with 128 threads. It sees what comes from the allocator of the CPU's context.
//
//   EXPECT_TRUE(ScratchIsWithinLimit({x}, [&] { return sum(x, {0}); }));
//
// The answer does not depend on timing: one thread does all the work of a ParallelFor, and what it
// allocates there is counted once for each thread that could have taken part.
testing::AssertionResult ScratchIsWithinLimit(const std::vector<Tensor>& inputs,
                                              const std::function<Tensor()>& call);

}  // namespace pten::test
