"""The types of arguments."""

from collections.abc import Sequence
from typing import Any, Protocol, SupportsComplex, SupportsFloat, SupportsIndex, TypeAlias


class TensorLike(Protocol):
    """A `Tensor`, or an array of another library."""

    def __dlpack__(self) -> Any: ...


Number: TypeAlias = complex | SupportsFloat | SupportsComplex
Operand: TypeAlias = TensorLike | Number
Tensors: TypeAlias = TensorLike | Sequence[TensorLike]
Integers: TypeAlias = SupportsIndex | TensorLike | Sequence[SupportsIndex | TensorLike]
Reals: TypeAlias = SupportsFloat | TensorLike | Sequence[SupportsFloat | TensorLike]

# A name, or a dtype of NumPy, PyTorch or Paddle, which have no type in common.
DType: TypeAlias = object
