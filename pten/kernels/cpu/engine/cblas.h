// The few routines of CBLAS that pten calls, in a library that is opened at first use.
#pragma once

#include <type_traits>

#include "pten/core/complex.h"

namespace pten::cpu {

// Keeps the library from using threads of its own for this thread's calls. pten's pool shares the
// work out instead, so a product obeys the context like any other kernel, works after a fork, and
// leaves no second pool spinning. Throws Unavailable if there is no library.
class SerialBlas {
 public:
  SerialBlas();
  SerialBlas(const SerialBlas&) = delete;
  SerialBlas& operator=(const SerialBlas&) = delete;
  ~SerialBlas();

 private:
  int previous_ = 0;
};

// Rows of adjacent elements that begin `leading` apart, or if `transposed` such columns.
template <class T>
struct BlasMatrix {
  const T* data;
  bool transposed;
  int leading;
};

template <class T>
class Cblas {
 public:
  // Throws Unavailable if there is no library.
  static const Cblas& Instance();

  // `x` is [m, k] and `y` is [k, n]. Their product replaces `out`, or is added to it.
  void Multiply(int m, int n, int k, BlasMatrix<T> x, BlasMatrix<T> y, bool add, T* out,
                int out_leading) const;

  // Not for complex numbers. Libraries return those in different ways, so the C interface of one
  // crashes where the process has bound it to the Fortran of another, such as NumPy's MKL.
  T Dot(int count, const T* x, const T* y) const requires(!kIsComplex<T>) {
    return dot_(count, x, 1, y, 1);
  }

 private:
  // CBLAS passes complex numbers by address.
  using Scale = std::conditional_t<kIsComplex<T>, const T*, T>;
  using Gemm = void(int order, int transpose_a, int transpose_b, int m, int n, int k, Scale alpha,
                    const T* a, int lda, const T* b, int ldb, Scale beta, T* c, int ldc);
  using Gemv = void(int order, int transpose, int m, int n, T alpha, const T* a, int lda,
                    const T* x, int incx, T beta, T* y, int incy);
  using DotProduct = T(int n, const T* x, int incx, const T* y, int incy);

  Cblas();

  Gemm* gemm_;
  Gemv* gemv_ = nullptr;  // These two are for real numbers.
  DotProduct* dot_ = nullptr;
};

}  // namespace pten::cpu
