"""Activations, encodings and masks."""

import torch
from torch import float32, float64, int64

from ..inputs import Inputs, Shape
from ..problems import Problem, Workload, calls, of


def function(
    make: Inputs, name: str, shape: Shape, low: float, high: float, dtype: torch.dtype = float32
) -> Problem:
    x = (low + (high - low) * make.unit(*make.batched(shape))).to(dtype)
    peers = {"paddle": f"paddle.{name}(x)", "onnxruntime": f"node('{name.title()}', x)"}
    if name != "sigmoid":
        peers["numpy"] = f"np.{name}(x)"
    if name in ("exp", "log", "sqrt"):
        peers["opencv"] = f"cv2.{name}(x)"
    return calls({"x": x}, False, 1, torch=f"x.{name}()", pten=f"pten.{name}(x)", **peers)


def power(make: Inputs, shape: Shape, exponent: float, dtype: torch.dtype = float32) -> Problem:
    return calls(
        {"x": make.unit(*make.batched(shape)).to(dtype)},
        is_exact=False,
        torch=f"x ** {exponent}",
        pten=f"pten.pow(x, {exponent})",
        numpy=f"x ** {exponent}",
        paddle=f"x ** {exponent}",
        opencv=f"cv2.pow(x, {exponent})",
        onnxruntime=f"node('Pow', x, np.float32({exponent}))",
    )


def relu6(make: Inputs, shape: Shape) -> Problem:
    return calls(
        {"x": make.uniform(make.batched(shape), 8)},
        torch="x.clip(0, 6)",
        pten="pten.clip(x, 0, 6)",
        numpy="x.clip(0, 6)",
        paddle="x.clip(0, 6)",
        onnxruntime="node('Clip', x, np.float32(0), np.float32(6))",
    )


def threshold(make: Inputs, shape: Shape) -> Problem:
    return calls(
        {"x": make.batch(shape)},
        torch="x > 0.5",
        pten="pten.greater_than(x, 0.5)",
        numpy="x > 0.5",
        paddle="x > 0.5",
        onnxruntime="node('Greater', x, np.float32(0.5))",
    )


def corners(make: Inputs, count: int) -> Problem:
    """The left edge of the overlap of each pair of boxes."""
    return calls(
        {"x": make.batch([count, 1]), "y": make.uniform(make.sizes([1, count]))},
        torch="torch.maximum(x, y)",
        pten="pten.maximum(x, y)",
        numpy="np.maximum(x, y)",
        paddle="paddle.maximum(x, y)",
        onnxruntime="node('Max', x, y)",
    )


def rows(make: Inputs, count: int, length: int, dtype: torch.dtype = int64) -> Problem:
    """The row of each flat index."""
    return calls(
        {"x": make.integers(make.batched([count]), 1 << 20, dtype)},
        torch=f"x // {length}",
        pten=f"pten.floor_divide(x, {length})",
        numpy=f"x // {length}",
        paddle=f"x // {length}",
    )


FAMILIES: dict[str, dict[str, Workload]] = {
    "math": {
        "sigmoid_yolo": of(function, "sigmoid", [80, 8400], -12, 4),
        "tanh_gelu": of(function, "tanh", [197, 3072], -4, 4),
        "exp_scores": of(function, "exp", [900, 256], -20, 0),
        "exp_f64": of(function, "exp", [256, 512], -20, 0, float64),
        "log_mel": of(function, "log", [80, 3000], 1e-6, 10),
        "sin_positions": of(function, "sin", [850, 256], 0, 1000),
        "pow_gamma": of(power, [480, 1920], 2.2),
        "pow_half": of(power, [480, 640], 0.5),
        "clip_relu6": of(relu6, [1, 96, 112, 112]),
        "greater_masks": of(threshold, [32, 160, 160]),
        "maximum_boxes": of(corners, 1000),
        "floor_divide_indices": of(rows, 100_000, 91),
    },
}
