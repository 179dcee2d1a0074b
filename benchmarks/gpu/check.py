"""Checks the CUDA path on a GPU, from an unpacked package. docs/gpu.md describes the steps."""

import argparse
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from gpu import runs, speed, tasks
from gpu.machine import FailedError, Machine, SkippedError, require

SECONDS_IN_ALL = 570
KERNEL_TESTS = (
    "*Attention.*:Aggregate.*:EdgeOperators.*:SparseLinear.*:Operators.*:KeyedDropout.M*"
    ":CudaStructure.*:GatConv.Matches*"
)
FUSED_TESTS = "GatAttention.*EveryLength*:GatAttention.*AnyHeads*:GatConv.Matches*"

# It returns what it found, or raises FailedError or SkippedError.
Step = Callable[[Machine], str]


def doctor(machine: Machine) -> str:
    machine.run([machine.programs / "gannet", "doctor"])
    return "no GPU is used" if machine.device == "cpu" else "; ".join(machine.gpus())


def tests(machine: Machine) -> str:
    output = machine.run([machine.programs / "nn_tests"])
    return output.partition("[  PASSED  ] ")[2].partition(".")[0] + " passed"


def sanitizer(machine: Machine, tool: str, tests: str) -> str:
    machine.skip_in_rehearsal()
    toolkit = Path(os.environ.get("CUDA_HOME", "/usr/local/cuda")) / "bin"
    program = shutil.which("compute-sanitizer") or toolkit / "compute-sanitizer"
    flags = ["--tool", tool, "--error-exitcode", "9", "--report-api-errors", "no"]
    # LibTorch's cache of memory would hide an access just outside a tensor.
    output = machine.run(
        [program, *flags, machine.programs / "nn_tests", f"--gtest_filter={tests}"],
        PYTORCH_NO_CUDA_MEMORY_CACHING="1",
    )
    require("ERROR SUMMARY: 0 errors" in output, "it gave no clean summary")
    return "no errors"


# Each with its limit in seconds. Those that tell the most in the least time come first.
STEPS: dict[str, tuple[int, Step]] = {
    "machine": (40, doctor),
    "tests": (70, tests),
    "cora": (40, runs.accuracy),
    "auto": (40, partial(tasks.check, name="auto")),
    "sampled-step": (90, speed.sampled_step),
    "attention-8x8": (70, partial(speed.attention, shape=(8, 8))),
    "nccl": (40, runs.nccl),
    "killed-worker": (50, runs.killed_worker),
    **{name: (60, partial(tasks.check, name=name)) for name in tasks.TASKS if name != "auto"},
    "memcheck": (120, partial(sanitizer, tool="memcheck", tests=KERNEL_TESTS)),
    **{name: (30, partial(runs.model, name=name)) for name in ["gat", "gcn", "sage", "gatv2"]},
    "attention-4x32": (70, partial(speed.attention, shape=(4, 32))),
    "gloo": (40, runs.gloo),
    "synccheck": (40, partial(sanitizer, tool="synccheck", tests=FUSED_TESTS)),
    "initcheck": (40, partial(sanitizer, tool="initcheck", tests=FUSED_TESTS)),
}


def attempt(step: Callable[[], str]) -> tuple[str, str]:
    try:
        return "passed", step()
    except SkippedError as error:
        return "skipped", str(error)
    except subprocess.TimeoutExpired:
        return "FAILED", "it ran out of time"
    except Exception as error:  # Whatever went wrong, the other steps still get their chance.
        return "FAILED", str(error) if isinstance(error, FailedError | OSError) else repr(error)


def main() -> None:
    parser = argparse.ArgumentParser(prog="./run gpu-check", description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, help="for the results: build/gpu-check")
    parser.add_argument("--rehearse", action="store_true", help="take the steps on the CPU")
    parser.add_argument("--only", metavar="STEP,...", help="take only these steps")
    for name in ["--package", "--libraries", "--default-folder"]:
        parser.add_argument(name, required=True, help=argparse.SUPPRESS)
    options = parser.parse_args()
    folder = options.folder or Path(options.default_folder)
    machine = Machine(Path(options.package), options.libraries, folder, options.rehearse)
    names = options.only.split(",") if options.only else list(STEPS)
    for name in set(names) - set(STEPS):
        parser.error(f"there is no step {name}; there are {', '.join(STEPS)}")

    folder.mkdir(parents=True, exist_ok=True)
    end = time.monotonic() + SECONDS_IN_ALL
    outcomes = []
    with (folder / "summary.txt").open("a") as summary:
        print(f"On {machine.device}, {time.strftime('%F %T %Z')}", file=summary)
        for name in names:
            start = time.monotonic()
            seconds, step = STEPS[name]
            machine.deadline = min(end, start + seconds)
            machine.log(f"==== {name}")
            outcome, found = "FAILED", "no time was left for it"
            if start < end:
                outcome, found = attempt(partial(step, machine))
            outcomes.append(outcome)
            for file in [sys.stdout, summary]:
                took = time.monotonic() - start
                print(f"{name:15}{outcome:8}{took:4.0f} s  {found}", file=file, flush=True)
    print(f"The results and the log are in {folder}")
    sys.exit(1 if "FAILED" in outcomes else 0)


if __name__ == "__main__":
    main()
