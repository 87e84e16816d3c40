"""Prints docs/support.md, from the kernel registry of the installed package."""

import pten

HEADER = """\
# Supported dtypes and devices

The kernels in the registry, by the dtype in their key. `make docs` writes this page, and
`make conformance` checks it. [The operators' pages](operators.md) give any narrower rule.

| Kernel | Backend | Layout | Dtypes |
| --- | --- | --- | --- |"""


def table() -> str:
    kernels = pten.kernels()
    all_dtypes = [dtype for backend, _, dtype in kernels["assign"] if backend == "CPU"]
    lines = [HEADER]
    for name, keys in sorted(kernels.items()):
        for backend, layout in sorted({key[:2] for key in keys}):
            dtypes = [dtype for dtype in all_dtypes if (backend, layout, dtype) in keys]
            listed = "all" if dtypes == all_dtypes else ", ".join(dtypes)
            lines.append(f"| `{name}` | {backend} | {layout} | {listed} |")
    return "\n".join([*lines, "", f"All is {', '.join(all_dtypes)}."])


if __name__ == "__main__":
    print(table())
