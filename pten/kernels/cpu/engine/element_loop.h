// The part of the elementwise engine that does not depend on the operator. It reduces any mix of
// strides, broadcasting and 16-bit floats to packed arrays of compute types, by passing what needs
// it through buffers in the L1 cache. So an operator costs one loop per type and target.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "pten/backends/cpu/cpu_context.h"
#include "pten/core/dense_tensor.h"

namespace pten::cpu {

// Applies `functor` to `count` elements. `arrays` is the output, then the inputs. The output may be
// the very same array as an input.
using ElementLoop = void (*)(const void* functor, std::byte* const* arrays, int64_t count);

// `operands` is the output, allocated, and then inputs that broadcast to its shape.
void RunElementLoop(const CPUContext& ctx, ElementLoop loop, const void* functor,
                    std::span<const DenseTensor* const> operands);

}  // namespace pten::cpu
