"""Runs commands side by side, up to a deadline."""

import contextlib
import os
import shlex
import signal
import subprocess
import tempfile
import time
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TextIO

Command = Sequence[str]

# Of each command's output. One fault in a kernel can fail thousands of cases.
LOGGED_CHARACTERS = 60_000


@dataclass(frozen=True)
class Exit:
    code: int | None = None  # None if the deadline came first.
    output: str = ""


class _Process:
    def __init__(self, command: Command) -> None:
        self.command = command
        self.start = time.monotonic()
        self.output = tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace")  # noqa: SIM115
        # In a group of its own, since stopping compute-sanitizer must stop its child too.
        self.process = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=self.output,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )

    def stop(self) -> None:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)

    def collect(self, code: int | None, log: TextIO) -> Exit:
        with self.output:
            self.output.seek(0)
            shown = output = self.output.read()
        if len(output) > LOGGED_CHARACTERS:
            half = LOGGED_CHARACTERS // 2
            shown = f"{output[:half]}\n[...]\n{output[-half:]}"
        ending = "Stopped" if code is None else f"Exit status {code}"
        seconds = time.monotonic() - self.start
        log.write(f"$ {shlex.join(self.command)}\n{shown}\n{ending} after {seconds:.1f} s\n\n")
        log.flush()
        return Exit(code, output)


def run_all(commands: Sequence[Command], workers: int, deadline: float, log: TextIO) -> list[Exit]:
    """How each ended. `deadline` is on the clock of `time.monotonic`."""
    exits = [Exit()] * len(commands)
    waiting = deque(enumerate(commands))
    running: dict[int, _Process] = {}
    try:
        while (waiting or running) and time.monotonic() < deadline:
            while waiting and len(running) < workers:
                index, command = waiting.popleft()
                running[index] = _Process(command)
            time.sleep(0.01)
            for index in list(running):
                if (code := running[index].process.poll()) is not None:
                    exits[index] = running.pop(index).collect(code, log)
    finally:
        for process in running.values():
            process.stop()
        # They hold the card's memory until they end. One that is stuck in the driver never does.
        patience = time.monotonic() + 2
        for index, process in running.items():
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.process.wait(patience - time.monotonic())
            exits[index] = process.collect(None, log)
    return exits
