// The part of cuBLAS that pten calls, declared here so that the build needs none of its files. A
// test compares these with the toolkit's own declarations.
#pragma once

#include <cstdint>

#include "pten/backends/gpu/gpu_stream.h"

struct cublasContext;

namespace pten::gpu::cublas {

// NOLINTBEGIN(performance-enum-size): they have the size of C's enums.
enum class Status : int { kSuccess = 0, kAllocFailed = 3, kInvalidValue = 7, kNotSupported = 15 };
enum class Operation : int { kAsStored = 0, kTransposed = 1 };
enum class Math : int { kNoReducedPrecisionReduction = 16 };
enum class Compute : int { kFloat32 = 68, kFloat64 = 70 };
enum class Algorithm : int { kDefault = -1 };
enum class Type : int {
  kFloat32 = 0,
  kFloat64 = 1,
  kFloat16 = 2,
  kComplex64 = 4,
  kComplex128 = 5,
  kBfloat16 = 14,
};
// NOLINTEND(performance-enum-size)

using Handle = cublasContext*;
using Stride = long long;

using Create = Status(Handle* handle);
using SetStream = Status(Handle handle, gpuStream_t stream);
using SetMathMode = Status(Handle handle, Math mode);
using GetStatusString = const char*(Status status);

// c = alpha a b + beta c, for column-major matrices. `c` is [m, n].
using GemmStridedBatched = Status(Handle handle, Operation transa, Operation transb, int64_t m,
                                  int64_t n, int64_t k, const void* alpha, const void* a,
                                  Type a_type, int64_t lda, Stride a_stride, const void* b,
                                  Type b_type, int64_t ldb, Stride b_stride, const void* beta,
                                  void* c, Type c_type, int64_t ldc, Stride c_stride,
                                  int64_t batch_count, Compute compute, Algorithm algorithm);

}  // namespace pten::gpu::cublas
