import subprocess
import sys
import textwrap
from collections.abc import Callable
from pathlib import Path

import pytest


@pytest.fixture
def run_script(tmp_path: Path) -> Callable[[str], str]:
    """Runs a script in a new interpreter, which must end cleanly, and gives what it printed."""

    def run(source: str) -> str:
        script = tmp_path / "script.py"
        script.write_text(textwrap.dedent(source))
        result = subprocess.run(
            [sys.executable, script], capture_output=True, text=True, timeout=300, check=False
        )
        assert (result.returncode, result.stderr) == (0, "")
        return result.stdout.strip()

    return run
