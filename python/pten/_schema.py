"""What the registry says about each operator."""

from typing import NamedTuple

from pten import _core


class Parameter(NamedTuple):
    name: str
    kind: str
    choices: list[str]
    has_default: bool
    default: object


class Operator(NamedTuple):
    name: str
    parameters: list[Parameter]
    outputs: list[str]
    returned: int
    gives_list: bool
    takes_out: bool
    is_variadic: bool

    def signature(self) -> str:
        """`add(x, y, *, out=None)`."""
        items = [f"{p.name}={p.default!r}" if p.has_default else p.name for p in self.parameters]
        if self.is_variadic:
            items[0] = "*xs"
        if self.takes_out:
            items += ["out=None"] if self.is_variadic else ["*", "out=None"]
        return f"{self.name}({', '.join(items)})"


def operators() -> list[Operator]:
    return [
        Operator(name, [Parameter(*fields) for fields in parameters], *rest)
        for name, parameters, *rest in _core.describe_operators()
    ]
