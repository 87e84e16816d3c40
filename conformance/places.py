"""Runs pten's side of the tests on a device, without a change to any test.

`peers.to_pten` puts its copy there, so the views that a case takes of it have the same strides as
on the CPU. `peers.to_numpy` brings results back.
"""

import functools

import numpy as np

import pten
from pten import _schema

_place = "cpu"


def placed(value):
    """`value`, with each tensor and NumPy array in it where the operators run."""
    if isinstance(value, np.ndarray):
        return placed(pten.from_dlpack(value))
    if isinstance(value, pten.Tensor):
        return value if value.place == _place else value.copy_to(_place)
    if isinstance(value, list | tuple):
        return type(value)(map(placed, value))
    if isinstance(value, dict):
        return {key: placed(item) for key, item in value.items()}
    return value


def _on_the_device(operator, **fixed):
    @functools.wraps(operator)
    def call(*args, **kwargs):
        result = operator(*placed(args), **placed(kwargs), **fixed)
        for tensor in _tensors_in(result):
            assert tensor.place == _place, f"{operator.__name__} ran on {tensor.place}"
        return result

    return call


def _tensors_in(result):
    if isinstance(result, pten.Tensor):
        return [result]
    items = result.values() if isinstance(result, dict) else result
    return [tensor for item in items for tensor in _tensors_in(item)]


def run_operators_on(place):
    """Call it before the tests are imported, since some keep references to operators."""
    global _place
    _place = place
    for op in _schema.operators():
        fixed = {"place": place} if any(p.name == "place" for p in op.parameters) else {}
        setattr(pten, op.name, _on_the_device(getattr(pten, op.name), **fixed))
    pten.run_op = _on_the_device(pten.run_op)
