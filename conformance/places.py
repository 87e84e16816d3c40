"""Runs pten's side of the tests on a device, without a change to any test.

`peers.to_pten` puts its copy there, so the views that a case takes of it have the same strides as
on the CPU. `peers.to_numpy` brings results back.
"""

import functools

import numpy as np

import pten
from pten import _schema

_WRITTEN = ("out", "outputs")

_place = "cpu"


def placed(value):
    """`value`, with each tensor and NumPy array in it where the operators run."""
    if isinstance(value, np.ndarray):
        return placed(pten.from_dlpack(value))
    if isinstance(value, pten.Tensor):
        return value if value.place == _place else value.copy_to(_place)
    if isinstance(value, list | tuple):
        return (list if isinstance(value, list) else tuple)(map(placed, value))
    if isinstance(value, dict):
        return {key: placed(item) for key, item in value.items()}
    return value


def _on_the_device(function, *, creates=False, in_place=False):
    """What the call writes into is not moved, since the test would never see that copy."""

    @functools.wraps(function)
    def call(*args, **kwargs):
        args = args[:1] + placed(args[1:]) if in_place else placed(args)
        kwargs = {key: item if key in _WRITTEN else placed(item) for key, item in kwargs.items()}
        result = function(*args, **kwargs, **({"place": _place} if creates else {}))
        for tensor in _tensors_in(result):
            assert tensor.place == _place, f"{function.__name__} ran on {tensor.place}"
        return result

    return call


def _tensors_in(result):
    if isinstance(result, pten.Tensor):
        return [result]
    items = result.values() if isinstance(result, dict) else result
    return [tensor for item in items for tensor in _tensors_in(item)]


def run_operators_on(place):
    """Call it before the tests are imported, since some keep references to operators.

    A method looks its function up in the package, so it follows.
    """
    global _place
    _place = place
    for op in _schema.operators():
        creates = any(p.name == "place" for p in op.parameters) and not op.is_method
        setattr(pten, op.name, _on_the_device(getattr(pten, op.name), creates=creates))
        if op.in_place():
            name = f"{op.name}_"
            function = _on_the_device(getattr(pten, name), in_place=True)
            setattr(pten, name, function)
            setattr(pten.Tensor, name, function)
    pten.to_tensor = _on_the_device(pten.to_tensor, creates=True)
    pten.run_op = _on_the_device(pten.run_op)
