"""Writes the operators' docstrings and type stubs into a built package.

    describe_operators.py PACKAGE HEADER...

The text comes from the `///` comments in the headers, and the types from the registry.
"""

from __future__ import annotations

import importlib
import json
import re
import sys
import textwrap
import types
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pten._schema import Operator, Parameter

COMMENT = r"((?:^ *///.*\n)+)"

ANNOTATIONS = {
    "tensor": "Operand",
    "optional tensor": "Operand | None",
    "tensor list": "Tensors",
    "bool": "bool",
    "integer": "SupportsIndex",
    "real": "SupportsFloat",
    "scalar": "Operand | str",
    "integers": "Integers",
    "reals": "Reals",
    "dtype": "DType",
    "string": "str",
    "other": "object",
}

STUB_HEAD = """\
from collections.abc import Sequence
from typing import Literal, SupportsFloat, SupportsIndex

from pten._tensor import Tensor
from pten._typing import DType, Integers, Operand, Reals, TensorLike, Tensors
"""


def prose(comment: str) -> str:
    """The text of a comment, without its C++ examples, and with enumerators as strings."""
    text = re.sub(r"(?m)^ *///? ?", "", comment)
    text = re.sub(r":?\n\n(?:  .*\n)+", lambda m: ".\n" if m[0][0] == ":" else "\n", text)
    return (
        re.sub(r"\b(?:\w+::)?k([A-Z]\w*)", snake_case, text).replace(".layout()", ".layout").strip()
    )


def snake_case(enumerator: re.Match[str]) -> str:
    return '"' + re.sub(r"(?<!^)(?=[A-Z])", "_", enumerator[1]).lower() + '"'


def field_comments(struct: str, headers: str) -> dict[str, str]:
    body = re.search(rf"(?ms)^struct {struct} {{\n(.*?)^}};", headers)
    fields = re.findall(rf"(?m){COMMENT} *[^=\n]* (\w+) =", body[1] if body else "")
    return {name: prose(comment) for comment, name in fields}


def docstring(op: Operator, headers: str) -> str:
    declaration = re.search(rf"(?m){COMMENT}PT_API [\w:<>, ]+\s+{op.name}\(([^;]*);", headers)
    if not declaration:
        return ""
    notes: dict[str, str] = {}
    for struct in re.findall(r"const (\w+Options)&", declaration[2]):
        notes |= field_comments(struct, headers)

    entries = []
    for parameter in op.parameters:
        choices = f"One of {', '.join(map(repr, parameter.choices))}." if parameter.choices else ""
        if note := f"{notes.get(parameter.name, '')} {choices}".strip():
            entries.append(f"{parameter.name}: {note}")
    if op.takes_out and len(op.outputs) > 1:
        entries.append(
            f"out: A tensor to write the result into, or ({', '.join(op.outputs)}), each a tensor "
            f"or None.{' The first is returned.' if op.returned == 1 else ''}"
        )
    elif op.takes_out:
        entries.append(
            f"out: {'Tensors' if op.gives_list else 'A tensor'} to write the result into."
        )

    wrapper = textwrap.TextWrapper(96, initial_indent=" " * 4, subsequent_indent=" " * 8)
    arguments = "\n\nArgs:\n" + "\n".join(map(wrapper.fill, entries)) if entries else ""
    return prose(declaration[1]) + arguments


def annotated(parameter: Parameter) -> str:
    annotation = f"Literal{parameter.choices}" if parameter.choices else ANNOTATIONS[parameter.kind]
    if not parameter.has_default:
        return f"{parameter.name}: {annotation}"
    or_none = " | None" if parameter.default is None and "None" not in annotation else ""
    return f"{parameter.name}: {annotation}{or_none} = {parameter.default!r}"


def stub(op: Operator, doc: str, as_method: bool = False) -> str:
    items = [annotated(parameter) for parameter in op.parameters]
    if as_method:
        items[0] = "self"
    if op.is_variadic:
        items[0] = "*xs: Tensors"
    if op.takes_out:
        several = " | Sequence[TensorLike | None]" if op.gives_list or len(op.outputs) > 1 else ""
        items += [] if op.is_variadic else ["*"]
        items += [f"out: TensorLike{several} | None = None"]
    result = "list[Tensor]" if op.gives_list else "Tensor"
    if op.returned > 1:
        result = f"tuple[{', '.join(['Tensor'] * op.returned)}]"
    body = textwrap.indent(f'r"""{doc}\n"""', " " * 4)
    return f"def {op.name}({', '.join(items)}) -> {result}:\n{body}\n"


def built_schema(package: Path) -> types.ModuleType:
    # A stand-in for the package, whose own __init__ needs the files that are being written.
    sys.modules["pten"] = types.ModuleType("pten")
    sys.modules["pten"].__path__ = [str(package)]
    return importlib.import_module("pten._schema")


def main(package: Path, *header_files: Path) -> None:
    headers = "".join(file.read_text("utf-8") for file in header_files)
    schema = built_schema(package)
    operators: list[Operator] = schema.operators()
    docs = {op.name: docstring(op, headers) for op in operators}
    forms = [(op, docs[op.name]) for op in operators]
    forms += [form for op in operators if (form := op.in_place())]
    methods = "\n".join(stub(op, doc, as_method=True) for op, doc in forms if op.is_method)
    stubs = [
        STUB_HEAD,
        f"__all__ = {schema.exported(op.name for op, _ in forms)}\n",
        *(stub(op, doc) for op, doc in forms),
        f"class Methods:\n{textwrap.indent(methods, ' ' * 4)}",
    ]
    (package / "_docstrings.json").write_text(json.dumps(docs, indent=0), "utf-8")
    (package / "_operators.pyi").write_text("\n".join(stubs), "utf-8")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
