"""Each way is a small graph, whose session is made before it is timed."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np
import onnx
import onnxruntime

from . import DIRECT, Way, Ways, reversing
from .numpy import Array, load, save

__all__ = ["load", "save"]

_OPTIONS = onnxruntime.SessionOptions()
_OPSET = 21
_MODES = {"bilinear": "linear", "trilinear": "linear", "bicubic": "cubic"}
_ELEMENTWISE = {"logical_and": "And", "logical_not": "Not"}


def start(threads: int) -> str:
    if threads == 1:
        _OPTIONS.intra_op_num_threads = 1
    else:
        # With a pool for each session, the idle ones would spin beside the one that is timed.
        onnxruntime.set_global_thread_pool_sizes(threads, 1)
        _OPTIONS.use_per_session_threads = False
    _OPTIONS.log_severity_level = 4
    return str(onnxruntime.__version__)


class _Graph:
    """Its values are names. An array or a list in their place is a constant."""

    def __init__(self) -> None:
        self._feeds: dict[str, Array] = {}
        self._constants: list[onnx.TensorProto] = []
        self._nodes: list[onnx.NodeProto] = []

    def input(self, x: Array) -> str:
        self._feeds[name := f"input{len(self._feeds)}"] = x
        return name

    def _named(self, value: Any) -> str:
        if isinstance(value, str):
            return value
        name = f"constant{len(self._constants)}"
        self._constants.append(onnx.numpy_helper.from_array(np.asarray(value), name))
        return name

    def nodes(self, op: str, *inputs: Any, outputs: int, **attrs: Any) -> list[str]:
        names = [f"node{len(self._nodes)}_{i}" for i in range(outputs)]
        self._nodes.append(onnx.helper.make_node(op, [*map(self._named, inputs)], names, **attrs))
        return names

    def node(self, op: str, *inputs: Any, **attrs: Any) -> str:
        return self.nodes(op, *inputs, outputs=1, **attrs)[0]

    def way(self, *outputs: str, name: str = DIRECT, is_last: bool = False) -> Way:
        inputs = [
            onnx.helper.make_tensor_value_info(
                feed, onnx.helper.np_dtype_to_tensor_dtype(x.dtype), x.shape
            )
            for feed, x in self._feeds.items()
        ]
        results = [onnx.ValueInfoProto(name=output) for output in outputs]
        graph = onnx.helper.make_graph(self._nodes, name, inputs, results, self._constants)
        opsets = [onnx.helper.make_opsetid("", _OPSET)]
        model = onnx.helper.make_model_gen_version(graph, opset_imports=opsets)
        session = onnxruntime.InferenceSession(model.SerializeToString(), _OPTIONS)
        return Way(name, partial(session.run, outputs, self._feeds), is_last)


def compile_call(expression: str, inputs: Mapping[str, Array]) -> Way:
    """The expression builds a graph: `node("Exp", x)`, or `nodes("TopK", x, [5], outputs=2)`."""
    graph = _Graph()
    names = {name: graph.input(x) for name, x in inputs.items()}
    outputs = eval(expression, {"np": np, "node": graph.node, "nodes": graph.nodes, **names})
    return graph.way(*([outputs] if isinstance(outputs, str) else outputs), name=expression)


def _single(op: str, inputs: list[Array], *constants: Any, **attrs: Any) -> Way:
    graph = _Graph()
    return graph.way(graph.node(op, *map(graph.input, inputs), *constants, **attrs))


def _channels_first(x: Array, last: bool, compute: Callable[[_Graph, str], str]) -> Way:
    """A result may stay in the layout that it was computed in."""
    graph = _Graph()
    images = graph.input(x)
    if last:
        images = graph.node("Transpose", images, perm=[0, x.ndim - 1, *range(1, x.ndim - 1)])
    return graph.way(compute(graph, images), name="transposed" if last else DIRECT)


def resize(
    x: Array, size: list[int], mode: str, last: bool, align_corners: bool, antialias: bool
) -> Ways:
    attrs: dict[str, Any] = {"mode": _MODES.get(mode, mode)}
    if mode == "nearest":
        attrs |= {"coordinate_transformation_mode": "asymmetric", "nearest_mode": "floor"}
    elif align_corners:
        attrs |= {"coordinate_transformation_mode": "align_corners"}
    if antialias:
        attrs |= {"antialias": 1, "exclude_outside": 1, "cubic_coeff_a": -0.5}

    channels = x.shape[-1 if last else 1]
    shape = [len(x), channels, *size]
    yield _channels_first(
        x, last, lambda g, images: g.node("Resize", images, "", "", shape, **attrs)
    )
    if last:
        yield _single("Resize", [x], "", "", [len(x), *size, channels], **attrs)._replace(
            is_last=True
        )


def grid_sample(x: Array, grid: Array, mode: str, last: bool, **attrs: Any) -> Ways:
    attrs["mode"] = _MODES.get(mode, mode)
    yield _channels_first(x, last, lambda g, x: g.node("GridSample", x, g.input(grid), **attrs))


def roi_align(
    x: Array, boxes: Array, bins: int, scale: float, sampling_ratio: int, last: bool
) -> Ways:
    image = np.arange(len(boxes)) // (len(boxes) // len(x))
    attrs: dict[str, Any] = {"output_height": bins, "output_width": bins}
    attrs |= {"spatial_scale": scale, "sampling_ratio": sampling_ratio}
    yield _channels_first(
        x, last, lambda g, x: g.node("RoiAlign", x, g.input(boxes), image, **attrs)
    )


def group_norm(
    x: Array, weight: Array, bias: Array, groups: int, epsilon: float, last: bool
) -> Ways:
    """As PyTorch exports it."""
    shape = np.moveaxis(x, -1, 1).shape if last else x.shape
    ones = np.ones(groups, x.dtype)

    def compute(g: _Graph, images: str) -> str:
        grouped = g.node("Reshape", images, [len(x), groups, -1])
        normal = g.node("InstanceNormalization", grouped, ones, 0 * ones, epsilon=epsilon)
        scaled = g.node("Mul", g.node("Reshape", normal, shape), weight.reshape(-1, 1, 1))
        return g.node("Add", scaled, bias.reshape(-1, 1, 1))

    yield _channels_first(x, last, compute)


def reduce_sum(x: Array, axes: list[int]) -> Ways:
    yield _single("ReduceSum", [x], axes, keepdims=0)


def add_n(*inputs: Array) -> Ways:
    yield _single("Sum", [*inputs])


def gather(x: Array, index: Array, axis: int) -> Ways:
    yield _single("Gather", [x, index], axis=axis)


def elementwise(*inputs: Array, name: str) -> Ways:
    if name == "square":
        graph = _Graph()
        x = graph.input(inputs[0])
        yield graph.way(graph.node("Mul", x, x))
    else:
        yield _single(_ELEMENTWISE.get(name, name.title()), [*inputs])


def tile(x: Array, times: list[int]) -> Ways:
    yield _single("Tile", [x], times)
    if all(1 in pair for pair in zip(x.shape, times, strict=True)):
        yield _single("Expand", [x], times)._replace(name="Expand")


def meshgrid(*axes: Array) -> Ways:
    graph = _Graph()
    shape = [len(axis) for axis in axes]
    yield graph.way(*(graph.node("Expand", graph.input(axis), shape) for axis in np.ix_(*axes)))


def fill(x: Array, item: list[int], value: float) -> Ways:
    """The shape is an input, or the result would be folded into a constant."""
    element = onnx.numpy_helper.from_array(np.full(1, value, x.dtype))
    yield _single("ConstantOfShape", [np.array([len(x), *item])], value=element)


def sliced(x: Array, index: tuple[Any, ...]) -> Ways:
    parts = [part for part in index if part is not ...]
    axes = list(range(x.ndim - len(parts), x.ndim) if index[0] is ... else range(len(parts)))
    bounds = [part.indices(x.shape[axis]) for part, axis in zip(parts, axes, strict=True)]
    starts, ends, steps = np.transpose(bounds)
    yield _single(
        "Slice", [x], starts, np.where(ends < 0, np.iinfo(np.int64).min, ends), axes, steps
    )


def flip(x: Array, axis: int) -> Ways:
    yield from sliced(x, reversing(axis))


def transpose(x: Array, order: list[int]) -> Ways:
    yield _single("Transpose", [x], perm=order)
