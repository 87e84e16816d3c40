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

// What holds for one call of a loop.
struct LoopMode {
  bool may_stream = false;  // Allows stores that bypass the cache, which the caller must flush.

  // Bit k is set if input k has one value throughout. Its array then has only as many elements as
  // the narrowest operand has in a cache line.
  uint8_t repeated = 0;
};

// Applies `functor` to `count` elements. `arrays` is the output, then the inputs. The output may be
// the very same array as an input.
using ElementLoop = void (*)(const void* functor, std::byte* const* arrays, int64_t count,
                             LoopMode mode);

// How 16-bit floats reach a loop.
enum class Halves : uint8_t { kAsFloat, kAsBits };

// Whether a loop heeds LoopMode::repeated.
enum class Repeats : uint8_t { kWrittenOut, kFlagged };

// `operands` is the output, allocated, and then inputs that broadcast to its shape.
void RunElementLoop(const CPUContext& ctx, ElementLoop loop, const void* functor,
                    std::span<const DenseTensor* const> operands, Halves halves = Halves::kAsFloat,
                    Repeats repeats = Repeats::kWrittenOut);

// Two of the widest vectors of float32.
inline constexpr int64_t kHalfBlock = 32;

// The same for operands of one 16-bit float dtype, and a loop that converts them itself, which
// spares it the buffers. Its `count` is always a multiple of kHalfBlock.
void RunHalfLoop(const CPUContext& ctx, ElementLoop loop, const void* functor,
                 std::span<const DenseTensor* const> operands);

}  // namespace pten::cpu
