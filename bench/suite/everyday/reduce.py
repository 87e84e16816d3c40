"""Reductions, running sums and softmax."""

from ..inputs import Inputs, Shape
from ..problems import Problem, calls, of


def _onnx_reduce(op: str, axes: list[int]) -> str:
    return f"node('Reduce{op}', x, {axes}, keepdims=0)"


def mean(make: Inputs, shape: Shape, axes: list[int]) -> Problem:
    return calls(
        {"x": make.batch(shape)},
        is_exact=False,
        pten=f"pten.mean(x, {axes})",
        torch=f"x.mean({axes})",
        numpy=f"x.mean({tuple(axes)})",
        onnxruntime=_onnx_reduce("Mean", axes),
        paddle=f"x.mean({axes})",
    )


def maximum(make: Inputs, shape: Shape, axes: list[int]) -> Problem:
    return calls(
        {"x": make.batch(shape)},
        pten=f"pten.max(x, {axes})",
        torch=f"x.amax({axes})",
        numpy=f"np.asarray(x.max({tuple(axes)}))",
        onnxruntime=_onnx_reduce("Max", axes),
        paddle=f"x.max({axes})",
    )


def any_in_masks(make: Inputs, shape: Shape) -> Problem:
    """Which rows of each mask have a pixel, as for its bounding box. Most have none."""
    x = make.unit(*make.batched(shape)) < 0.2 / shape[-1]
    return calls(
        {"x": x},
        pten="pten.any(x, -1)",
        torch=["x.any(-1)", "x.view(torch.uint8).amax(-1).view(torch.bool)"],
        numpy="x.any(-1)",
        paddle="x.any(-1)",
    )


def argmax(make: Inputs, shape: Shape, axis: int) -> Problem:
    return calls(
        {"x": make.batch(shape)},
        pten=f"pten.argmax(x, {axis})",
        torch=[f"x.argmax({axis})", f"x.max({axis}).indices"],
        numpy=f"x.argmax({axis})",
        onnxruntime=f"node('ArgMax', x, axis={axis}, keepdims=0)",
        paddle=f"x.argmax({axis})",
    )


def best_classes(make: Inputs, shape: Shape, axis: int) -> Problem:
    """A detector's scores and labels, from a view that leaves out the four numbers of each box."""
    scores = f"x[{':, ' * axis}4:]"
    return calls(
        {"x": make.batch(shape)},
        pten=f"pten.max_with_index({scores}, {axis})",
        torch=f"{scores}.max({axis})",
        numpy=f"({scores}.max({axis}), {scores}.argmax({axis}))",
        onnxruntime=f"(lambda s: [node('ReduceMax', s, [{axis}], keepdims=0), "
        f"node('ArgMax', s, axis={axis}, keepdims=0)])(node('Slice', x, [4], [2**31], [{axis}]))",
    )


def cumsum(make: Inputs, shape: Shape, axis: int) -> Problem:
    return calls(
        {"x": make.batch(shape)},
        is_exact=False,
        pten=f"pten.cumsum(x, {axis})",
        torch=f"x.cumsum({axis})",
        numpy=f"x.cumsum({axis})",
        onnxruntime=f"node('CumSum', x, {axis})",
        paddle=f"x.cumsum({axis})",
    )


def softmax(make: Inputs, shape: Shape, axis: int) -> Problem:
    return calls(
        {"x": make.uniform(make.batched(shape), 8)},
        is_exact=False,
        pten=f"pten.softmax(x, {axis})",
        torch=f"x.softmax({axis})",
        onnxruntime=f"node('Softmax', x, axis={axis})",
        paddle=f"paddle.nn.functional.softmax(x, {axis})",
    )


FAMILIES = {
    "reduce": {
        "mean_pool": of(mean, [8, 2048, 7, 7], [2, 3]),
        "max_all": of(maximum, [3, 640, 640], [0, 1, 2]),
        "any_masks": of(any_in_masks, [20, 480, 640]),
        "argmax_vocabulary": of(argmax, [8, 50257], 1),
        "argmax_segmentation": of(argmax, [1, 21, 256, 256], 1),
        "max_with_index_yolo": of(best_classes, [1, 84, 8400], 1),
    },
    "cumsum": {
        "rows": of(cumsum, [8, 50257], 1),
        "columns": of(cumsum, [1, 800, 1066], 1),
    },
    "softmax": {
        "attention": of(softmax, [12, 197, 197], -1),
        "classes": of(softmax, [8, 300, 92], -1),
        "segmentation": of(softmax, [1, 21, 256, 256], 1),
    },
}
