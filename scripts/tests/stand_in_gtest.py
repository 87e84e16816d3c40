"""A GoogleTest program whose tests are listed in the environment, and do as they are named."""

import fnmatch
import os
import signal
import sys
import time
from pathlib import Path

if os.environ.get("NO_CARD"):
    sys.exit(77)

options = dict(argument.partition("=")[::2] for argument in sys.argv[1:])
names = [
    name
    for name in os.environ["TESTS"].split()
    if any(fnmatch.fnmatch(name, pattern) for pattern in options["--gtest_filter"].split(":"))
]

for name in names:
    suite, test = name.split(".")
    if "--gtest_list_tests" in options:
        print(f"{suite}.\n  {test}")
        continue
    print(f"[ RUN      ] {name}", flush=True)
    if test == "Crashes":
        os.kill(os.getpid(), signal.SIGKILL)
    if test == "Hangs":
        Path(os.environ["PID_FILE"]).write_text(str(os.getpid()))
        time.sleep(600)
    if test == "Quits":
        sys.exit(0)
    result = {"Fails": " FAILED ", "Skips": " SKIPPED"}.get(test, "      OK")
    print(f"[ {result} ] {name} ({900_000 if test == 'IsLong' else 1} ms)", flush=True)

sys.exit("--gtest_list_tests" not in options and any(name.endswith("Fails") for name in names))
