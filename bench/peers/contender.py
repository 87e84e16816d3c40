"""A library with its settings, in a process that is suspended except while it answers."""

import multiprocessing
import os
import re
import signal
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from . import worker

ROOT = Path(__file__).parents[2]

# Keeps freed memory, in huge pages. With glibc's defaults, a large result costs more in page faults
# than in computing, and pten's cache of blocks would pass for a faster kernel.
TUNED_MALLOC = {
    "GLIBC_TUNABLES": "glibc.malloc.mmap_max=0:glibc.malloc.trim_threshold=17179869184:"
    "glibc.malloc.hugetlb=1:glibc.malloc.top_pad=67108864"
}

# The caller's settings with these prefixes would hold a peer back, unseen in the report.
PEER_SETTINGS = re.compile(r"(ATEN|DNNL|GLIBC|G?OMP|KMP|MALLOC|MKL|NPY|ONEDNN|OPENCV)_")


class Died(Exception):
    pass


class Contender:
    def __init__(
        self,
        name: str,
        library: str,
        threads: int,
        environment: Mapping[str, str] | None = None,
        floor_module: str | None = None,
    ) -> None:
        """Several contenders may have one `name`, and the best of them counts for it."""
        self.name, self.threads = name, threads
        self._log = tempfile.TemporaryFile("w+", errors="replace")  # noqa: SIM115
        self._pipe, theirs = multiprocessing.Pipe()
        inherited = {k: v for k, v in os.environ.items() if not PEER_SETTINGS.match(k)}
        with theirs:
            # In a group of its own, so that the kernel ends it, even if suspended, when we end.
            self._process = subprocess.Popen(
                [sys.executable, "-m", worker.__name__, str(theirs.fileno())],
                cwd=ROOT,
                env={**inherited, "OMP_NUM_THREADS": str(threads), **(environment or {})},
                stdout=self._log,
                stderr=self._log,
                pass_fds=[theirs.fileno()],
                process_group=0,
            )
        self.version: str = self.ask("start", library, threads, floor_module)

    def ask(self, method: str, *arguments: Any) -> Any:
        """Calls a method of the process's Worker. No idle pool can then spin in another's turn."""
        try:
            self._process.send_signal(signal.SIGCONT)
            self._pipe.send((method, arguments))
            answer = self._pipe.recv()
        except (EOFError, ConnectionError):
            status = self._process.wait()
            self._log.seek(0)
            raise Died(f"{self.name} ended with status {status}:\n{self._log.read()}") from None
        self._process.send_signal(signal.SIGSTOP)
        return answer

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        self._log.close()
