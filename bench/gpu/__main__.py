"""Prints the table. Exits with 1 if a workload failed, and with 77 if there is no such device."""

import argparse
import re
import sys

import torch
import torchvision

import pten

from ..suite.commit import checked_out_commit
from ..suite.workloads import WORKLOADS
from . import report
from .devices import DEVICES
from .measure import measure

SKIPPED = 77


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="python -m bench.gpu", description=__doc__)
    parser.add_argument("--device", choices=DEVICES, default="gpu")
    parser.add_argument("--workloads", type=re.compile, default="", metavar="REGEX")
    parser.add_argument("--shrink", action="store_true", help="rehearse on tiny inputs")
    parser.add_argument("--commit", help="that of pten, if it is not the one checked out")
    options = parser.parse_args(arguments)

    names = list(filter(options.workloads.search, WORKLOADS))
    if not names:
        parser.error(f"no workload matches; they are {', '.join(WORKLOADS)}")
    device = DEVICES[options.device]
    if reason := device.why_unavailable():
        print(f"Skipped: {reason}.")
        return SKIPPED

    is_shrunk = options.shrink or options.device == "emulator"
    if is_shrunk:
        print("**A rehearsal on shrunken inputs: the times mean nothing.**\n")
    print(
        f"{device.describe()}. pten {pten.__version__} at commit "
        f"{options.commit or checked_out_commit()}, PyTorch {torch.__version__}, "
        f"torchvision {torchvision.__version__}.\n\n{report.HEADER}"
    )

    # Rows are printed as they come, so that a run which is stopped still leaves them.
    measured = {}
    for name in names:
        try:
            with torch.no_grad():
                measured[name] = measure(name, WORKLOADS[name], device, is_shrunk)
            print(report.row(name, measured[name]), flush=True)
        except Exception as error:
            print(report.failed_row(name, error), flush=True)

    has_targets = options.device == "gpu" and not is_shrunk
    print("", *report.summary(measured, has_targets), sep="\n")
    return 0 if len(measured) == len(names) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
