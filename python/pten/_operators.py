"""A function for each operator in the registry. The build writes their docstrings and stubs."""

import json
import os
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from pten import _core, _schema


def _make_functions() -> dict[str, Callable[..., Any]]:
    with open(os.path.join(os.path.dirname(__file__), "_docstrings.json"), "rb") as file:
        docstrings = json.load(file)
    return {
        op.name: _core.make_function(
            op.name, f"{op.signature()}\n--\n\n{docstrings.get(op.name, '')}", "pten"
        )
        for op in _schema.operators()
    }


_functions = _make_functions()
globals().update(_functions)
__all__ = list(_functions)

if TYPE_CHECKING:  # In the source tree, where there is no stub yet.

    def __getattr__(name: str) -> Any: ...
