// The loops of a reduction.
#include "pten/kernels/cpu/engine/reduce/fold_arrays-inl.h"
#include "pten/kernels/cpu/engine/reduce/fold_blocks-inl.h"
#include "pten/kernels/cpu/engine/reduce/fold_rows-inl.h"

HWY_BEFORE_NAMESPACE();
namespace pten::cpu::HWY_NAMESPACE {

// `Call` is Functor(T, Input), as one type so that it can pass through Highway's macros.
template <class Call>
struct Fold;

template <class Functor, class T, class Input>
struct Fold<Functor(T, Input)> {
  static FoldLoops Loops() {
    // Without vectors, a cast through a buffer is as fast and far smaller.
    using Term = std::conditional_t<kHasVectors, Input, T>;
    return {.array_loop = ArrayFolder<Functor, T, Term>::Run,
            .row_loop = RowFolder<Functor, T, Term>::Run,
            .block_loop = BlockFolder<Functor, T, Term>::Run,
            .widens = !std::is_same_v<Term, T>};
  }
};

}  // namespace pten::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
