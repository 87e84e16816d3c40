"""The shared libraries that a binary loads."""

import os
import re
import subprocess
import sys
from pathlib import Path

# Every machine has its own of these, and only its own CUDA driver fits its card.
_SYSTEM = re.compile(r"(libc|libm|libdl|librt|libpthread|libgcc_s|libstdc\+\+|libcuda)\.so\.")


def binaries(folder: Path) -> list[Path]:
    def is_elf(path: Path) -> bool:
        with path.open("rb") as file:
            return file.read(4) == b"\x7fELF"

    return [path for path in sorted(folder.rglob("*")) if path.is_file() and is_elf(path)]


def needed(binary: Path) -> dict[str, Path]:
    """Where the loader finds each that is not the system's. Raises if it cannot load one."""
    result = subprocess.run(
        ["ldd", binary], capture_output=True, text=True, timeout=10, check=False
    )
    lines = (result.stdout + result.stderr).splitlines()
    if result.returncode or any("not found" in line for line in lines):
        missing = [line.strip() for line in lines if "not found" in line]
        raise OSError(f"{binary.name} cannot be loaded: {'; '.join(missing or lines)}")
    found = re.findall(r"^\t(\S+) => (.+) \(0x", result.stdout, re.MULTILINE)
    return {name: Path(path) for name, path in found if not _SYSTEM.match(name)}


def toolkit() -> Path:
    return Path(os.environ.get("CUDA_HOME", "/usr/local/cuda"))


def find_cublas() -> Path | None:
    """One that the loader may not know of. It is too large to travel in the bundle.

    PyTorch's comes first, since a process that also imports PyTorch can have only one.
    """
    places = [(Path(folder), "nvidia/*/lib") for folder in sys.path] + [(toolkit(), "lib64")]
    for root, folder in places:
        if found := list(root.glob(f"{folder}/libcublas.so.1[23]")):
            return max(found, key=lambda path: path.name)
    return None
