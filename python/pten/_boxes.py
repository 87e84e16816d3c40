"""`box_coder`, whose second argument is a tensor, four numbers or None."""

from collections.abc import Sequence
from typing import Literal, SupportsFloat, SupportsIndex

from pten import _operators as ops
from pten._tensor import Tensor
from pten._typing import TensorLike

__all__ = ["box_coder"]


def box_coder(
    prior_box: TensorLike,
    prior_box_var: TensorLike | Sequence[SupportsFloat] | None,
    target_box: TensorLike,
    code_type: Literal["encode_center_size", "decode_center_size"] = "encode_center_size",
    box_normalized: bool = True,
    axis: SupportsIndex = 0,
    name: str | None = None,
    *,
    max_log_scale: SupportsFloat | None = None,
    out: TensorLike | None = None,
) -> Tensor:
    """Encodes boxes as deltas (dx, dy, dw, dh) from the M boxes of `prior_box`, or decodes those.

    Boxes are (x1, y1, x2, y2). Along x, with the prior's centre px and width pw, the decoded box
    has the centre px + pw * vx * dx and the width pw * exp(vw * dw).

    Args:
        prior_box_var: The variances v: an [M, 4] tensor, four numbers for all, or None for 1.
        target_box: To encode, [N, 4] boxes, which give [N, M, 4]. To decode, deltas whose shape the
            result keeps: [N, M, 4] with `axis` 0, [M, N, 4] with `axis` 1, or [M, 4].
        box_normalized: If false, a box includes its last pixel, so its width is x2 - x1 + 1.
        max_log_scale: In decoding, the most that vw * dw and vh * dh may be.
        out: A tensor to write the result into.
    """
    are_numbers = isinstance(prior_box_var, Sequence)
    result: Tensor = ops.box_coder(
        prior_box,
        None if are_numbers else prior_box_var,
        target_box,
        code_type=code_type,
        box_normalized=box_normalized,
        axis=axis,
        variance=prior_box_var if are_numbers else None,
        max_log_scale=max_log_scale,
        out=out,
    )
    return result
