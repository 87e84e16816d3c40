"""The runner and the bundle of `make gpu-check`, with stand-ins for what they start."""

import os
import shutil
import subprocess
import sys
import tarfile
import time
from pathlib import Path

import pytest

from gpu_check import bundle as bundling
from gpu_check import gtest, libraries

# Runs what follows its options as a child, as the real one does.
SANITIZER = """
tool=$2
while [ "${1#--}" != "$1" ]; do shift 2; done
if [ "$tool" = "$FINDS" ]; then echo "=========     at Kernel()+0x10"; fi
"$@" && [ "$tool" != "$FINDS" ]
"""


class Machine:
    """A bundle of stand-ins, and a PATH with nothing on it but what a test puts there."""

    def __init__(self, root):
        self.root, self.bundle, self.logs = root, root / "bundle", root / "logs"
        gtest_program = Path(__file__).with_name("stand_in_gtest.py")
        for name in ["pten_tests", "pten_gpu_tests", "pten_slow_tests"]:
            self.script(f"bundle/bin/{name}", f'exec "{sys.executable}" -S "{gtest_program}" "$@"')
        self.script("path/nvidia-smi", 'case $2 in *memory*) echo 81559;; *) echo "A, 1";; esac')
        self.script("path/compute-sanitizer", SANITIZER)
        self.write("bundle/tests/test_gpu.py", "def test(): pass")
        self.write("bundle/bench/gpu/__main__.py", "import sys; print(*sys.argv[1:])")
        bundling.add_runner(self.bundle, "abc123")

    def write(self, name, text):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def script(self, name, text):
        self.write(name, f"#!/bin/sh\n{text}\n").chmod(0o755)

    def start(self, options, tests="A.Passes B.Passes", **variables):
        variables |= {
            "PATH": self.root / "path",
            "CUDA_HOME": self.root,
            "PID_FILE": self.root / "pid",
            "TESTS": tests,
        }
        command = [sys.executable, self.bundle, self.logs, "--jobs=2", *options.split()]
        return subprocess.Popen(command, env=variables, stdout=subprocess.PIPE, text=True)

    def run(self, *args, **kwargs):
        """The exit status, and the result of each stage that ran."""
        process = self.start(*args, **kwargs)
        self.output = process.communicate(timeout=120)[0]
        self.summary = (self.logs / "summary.md").read_text()
        rows = [line.split("|") for line in self.summary.split("##")[0].splitlines()[4:] if line]
        return process.returncode, {
            row[1].strip(): row[2].strip() for row in rows if row[3].strip()
        }

    def hung_process(self):
        file = self.root / "pid"
        wait_until(lambda: file.exists() and file.read_text())
        return int(file.read_text())


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def has_ended(pid):
    try:
        return "zombie" in Path(f"/proc/{pid}/status").read_text()
    except OSError:
        return True


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path)


def test_passes_when_every_stage_does(machine):
    code, results = machine.run("--workloads=yolo")
    assert (code, len(results), set(results.values())) == (0, 6, {"passed"})
    assert machine.summary.startswith("# pten abc123 on A, driver 1\n")
    assert "--device=gpu --commit=abc123 --workloads=yolo" in machine.summary
    assert "pten_slow_tests --gpu " in (machine.logs / "slow.log").read_text()


def test_without_a_card_it_skips_and_leaves_no_old_result(machine):
    assert machine.run("--stages cases") == (0, {"cases": "passed"})
    assert machine.run("", NO_CARD="1") == (77, {})
    assert machine.output.startswith("Skipped: there is no GPU")
    assert "passed" not in machine.summary
    assert not (machine.logs / "cases.log").exists()


@pytest.mark.parametrize(
    ("tests", "result", "detail"),
    [
        ("A.Passes A.Skips", "passed", "1 passed, 1 skipped"),
        ("A.Skips", "SKIPPED", "1 skipped"),
        ("", "SKIPPED", "no test matches"),
        ("A.Fails A.Passes", "FAILED", "Failed: A.Fails"),
        ("A.Crashes A.Passes B.Passes", "FAILED", "1 passed, 1 failed, 1 unfinished"),
        ("A.Passes A.Quits", "CUT SHORT", "Unfinished: A.Quits"),
    ],
)
def test_accounts_for_each_test(machine, tests, result, detail):
    assert machine.run("--stages cases", tests) == (result != "passed", {"cases": result})
    assert detail in machine.summary


def test_runs_only_the_tests_asked_for(machine):
    assert machine.run("--stages cases --tests B.*", "A.Fails B.Passes") == (0, {"cases": "passed"})


def test_a_stage_that_hangs_leaves_time_for_the_next(machine):
    outcome = machine.run("--stages sanitizer benchmark --seconds 8", "A.Hangs")
    assert outcome == (1, {"sanitizer": "CUT SHORT", "benchmark": "passed"})
    wait_until(lambda: has_ended(machine.hung_process()))


def test_stopping_the_runner_stops_its_processes(machine):
    with machine.start("--stages cases", "A.Hangs") as runner:
        pid = machine.hung_process()
        runner.terminate()
    assert runner.returncode != 0
    wait_until(lambda: has_ended(pid))


def test_a_missing_program_fails_its_stage_alone(machine):
    (machine.bundle / "bin/pten_slow_tests").unlink()
    assert machine.run("--stages slow benchmark") == (1, {"slow": "FAILED", "benchmark": "passed"})


def test_a_missing_sanitizer_is_not_a_pass(machine):
    (machine.root / "path/compute-sanitizer").unlink()
    assert machine.run("--stages sanitizer") == (1, {"sanitizer": "CANNOT RUN"})


@pytest.mark.parametrize(
    "message",
    [
        "Error: Device not supported.",
        "Target application terminated before first instrumented API call",
    ],
)
def test_a_sanitizer_that_watches_nothing_is_not_a_pass(machine, message):
    machine.script("path/compute-sanitizer", f'echo "========= {message}"\n{SANITIZER}')
    assert machine.run("--stages sanitizer") == (1, {"sanitizer": "CANNOT RUN"})


@pytest.mark.parametrize("tests", ["A.Passes", "A.Hangs"])
def test_a_sanitizers_finding_fails(machine, tests):
    outcome = machine.run("--stages sanitizer --seconds 4", tests, FINDS="synccheck")
    assert outcome == (1, {"sanitizer": "FAILED"})
    assert "synccheck: FAILED" in machine.summary
    assert "memcheck: FAILED" not in machine.summary


def test_the_sanitizer_takes_the_tests_that_passed_and_fit(machine):
    outcome = machine.run("--stages cases sanitizer", "A.Fails A.IsLong A.Passes")
    assert outcome == (1, {"cases": "FAILED", "sanitizer": "passed"})
    assert (machine.logs / "sanitizer.log").read_text().count("--gtest_filter=A.Passes\n") == 4


def test_the_quickest_tests_come_from_every_suite():
    seconds = {"A.a": 1, "A.b": 1, "A.c": 1, "A.d": 1, "B.a": 9, "B.b": 2.5}
    assert gtest.quickest(seconds, budget=5) == ["A.a", "A.b", "B.b"]


def test_lists_typed_and_parameterised_tests():
    listing = (
        "Running main() from a.cc\nA/0.  # TypeParam = int\n  B\nC/D.\n  E/1  # GetParam() = 2\n"
    )
    assert gtest.parse_list(listing + "  DISABLED_F\n") == ["A/0.B", "C/D.E/1"]


@pytest.mark.parametrize(
    ("source", "result"),
    [
        ("def test(): assert False", "FAILED"),
        ("import absent", "FAILED"),
        ("import pytest\ndef test(): pytest.skip()", "SKIPPED"),
        ("import os\ndef test(): os._exit(0)", "FAILED"),
    ],
)
def test_python_tests_that_do_not_pass(machine, source, result):
    machine.write("bundle/tests/test_gpu.py", source)
    assert machine.run("--stages python") == (1, {"python": result})


@pytest.mark.parametrize(
    ("source", "result"),
    [
        ("raise SystemExit(1)", "FAILED"),
        ("raise SystemExit(77)", "SKIPPED"),
        ("import time; time.sleep(600)", "CUT SHORT"),
        ("import time; print('| failed |'); time.sleep(600)", "FAILED"),
    ],
)
def test_a_benchmark_that_does_not_pass(machine, source, result):
    machine.write("bundle/bench/gpu/__main__.py", f"print('| a row |'); {source}")
    assert machine.run("--stages benchmark --seconds 4") == (1, {"benchmark": result})
    assert "| a row |" in machine.summary


def test_a_rehearsal_says_so_and_may_skip_only_what_needs_a_card(machine):
    machine.script("bundle/bin/pten_gpu_tests", "exit 77")
    stages = "--rehearse --stages cases sanitizer"
    assert machine.run(stages) == (0, {"cases": "passed", "sanitizer": "SKIPPED"})
    assert "no card was used" in machine.summary
    assert machine.run(stages, "A.Skips") == (1, {"cases": "SKIPPED", "sanitizer": "SKIPPED"})


def test_the_bundle_carries_its_libraries(machine):
    built = machine.root / "built"
    for source, *options in [
        ("int f() { return 0; }", "-shared", "-fPIC", "-o", "libown.so"),
        ("int f(); int main() { return f(); }", "-o", "own", "-L.", "-lown", f"-Wl,-rpath,{built}"),
    ]:
        subprocess.run(["cc", machine.write("built/a.c", source), *options], cwd=built, check=True)
    bundling.add_binaries([built / "own"], [], machine.bundle)
    os.symlink(shutil.which("ldd"), machine.root / "path/ldd")
    assert os.listdir(machine.bundle / "pten/lib") == ["libown.so"]
    assert machine.run("--stages libraries") == (0, {"libraries": "passed"})

    for folder, reason in [(machine.bundle / "pten/lib", "outside"), (built, "not found")]:
        (folder / "libown.so").unlink()
        assert machine.run("--stages libraries") == (1, {"libraries": "FAILED"})
        assert reason in machine.summary


def test_names_a_cublas_that_the_loader_would_not_find(machine):
    machine.write("bundle/bench/gpu/__main__.py", "import os; print(os.getenv('PTEN_CUBLAS'))")

    def chosen(**variables):
        machine.run("--stages benchmark", PYTHONPATH=machine.root / "site", **variables)
        return machine.summary.splitlines()[-1]

    machine.write("site/nvidia/cublas/lib/libcublas.so.12", "")
    machine.write("lib64/libcublas.so.13", "")
    assert chosen() == str(machine.root / "site/nvidia/cublas/lib/libcublas.so.12")
    newer = machine.write("site/nvidia/cu13/lib/libcublas.so.13", "")
    assert chosen() == str(newer)
    assert chosen(PTEN_CUBLAS="own.so") == "own.so"


def test_falls_back_on_the_toolkits_cublas(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", [])
    monkeypatch.setenv("CUDA_HOME", str(tmp_path))
    assert libraries.find_cublas() is None
    (tmp_path / "lib64").mkdir()
    (tmp_path / "lib64/libcublas.so.13").touch()
    assert libraries.find_cublas() == tmp_path / "lib64/libcublas.so.13"


def test_a_bundle_that_is_too_large_is_refused(machine):
    with pytest.raises(OSError, match="must have under 1,000"):
        bundling.pack(machine.bundle, most_bytes=1000)
    assert not list(machine.root.glob("*.tar.gz"))
    with tarfile.open(bundling.pack(machine.bundle)) as archive:
        assert "bundle/COMMIT" in archive.getnames()
