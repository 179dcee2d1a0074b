"""The GPU check's steps that train, and compare with one worker on the CPU."""

import json
import socket
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from gpu.machine import Machine, require

FEW_EPOCHS = ["--epochs", "4", "--patience", "0"]
# Cora in sampled batches, with dropout: 5 steps an epoch.
SHORT_RUN = ["--recipe", "paper", "--batch-size", "32", "--fanouts", "5,5", *FEW_EPOCHS]
# Rounding may put a number on the other side of an activation's kink, and Adam then widens the gap.
# That also parts runs on the CPU with other numbers of workers, so only the start is held closely.
FIRST_GAP = 1e-4
LATER_GAP = 5e-3


def train(machine: Machine, graph: Path, flags: Sequence[str], **variables: str) -> Path:
    run = machine.new_path()
    machine.run(machine.train_command(graph, run, flags), **variables)
    return run


def gap_to_cpu(machine: Machine, run: Path, graph: Path, flags: Sequence[str]) -> str:
    """Compares each epoch's loss with that of one worker on the CPU, under the same flags."""
    runs = [run, train(machine, graph, [*flags, "--device", "cpu"])]
    lines = [(folder / "metrics.jsonl").read_text().splitlines() for folder in runs]
    pairs = zip(*lines, strict=True)
    gaps = [abs(json.loads(a)["loss"] - json.loads(b)["loss"]) for a, b in pairs]
    found = f"losses within {gaps[0]:.0e} of the CPU's at first, and {max(gaps):.0e} in all"
    require(gaps[0] < FIRST_GAP and all(gap < LATER_GAP for gap in gaps), found)
    return found


def accuracy(machine: Machine) -> str:
    flags = ["--recipe", "paper", "--json"]
    result = machine.result(machine.train_command(machine.cora, machine.new_path(), flags))
    found = f"test accuracy {result['test_accuracy']:.3f}, {result['step_ms']:.2f} ms a step"
    require(result["test_accuracy"] > 0.81, found)
    return found


def model(machine: Machine, name: str) -> str:
    flags = [*SHORT_RUN, "--model", name, "--layer-norm", "--residual"]
    runs = [train(machine, machine.cora, flags) for _ in range(2)]
    found = gap_to_cpu(machine, runs[0], machine.cora, flags)
    first, second = ((run / "weights.safetensors").read_bytes() for run in runs)
    require(first == second, "a second run gave other weights")
    return f"{found}, and the weights repeat"


@contextmanager
def two_workers(
    machine: Machine, run: Path, flags: Sequence[str]
) -> Iterator[list[subprocess.Popen[str]]]:
    """Over NCCL, or Gloo in a rehearsal. On one GPU, each passes for a machine of its own."""
    with socket.create_server(("127.0.0.1", 0)) as unused:
        port = str(unused.getsockname()[1])
    rehearsal = machine.device == "cpu"
    command = machine.train_command(
        machine.cora, run, [*flags, "--backend", "gloo" if rehearsal else "nccl"]
    )

    def variables(rank: str) -> dict[str, str]:
        place = {"RANK": rank, "LOCAL_RANK": rank, "WORLD_SIZE": "2", "NCCL_SOCKET_IFNAME": "lo"}
        apart = {} if rehearsal or len(machine.gpus()) > 1 else {"NCCL_HOSTID": f"host{rank}"}
        return {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": port, **place, **apart}

    with (
        machine.started(command, True, **variables("0")) as first,
        machine.started(command, True, **variables("1")) as second,
    ):
        yield [first, second]


def nccl(machine: Machine) -> str:
    run = machine.new_path()
    with two_workers(machine, run, SHORT_RUN) as workers:
        for worker in workers:
            machine.finish(worker)
            require(worker.returncode == 0, f"a worker exited {worker.returncode}")
    found = gap_to_cpu(machine, run, machine.cora, SHORT_RUN)
    if machine.device == "cpu":
        return f"{found}, over Gloo"
    return found if len(machine.gpus()) > 1 else f"{found}; NCCL across GPUs is untested"


def gloo(machine: Machine) -> str:
    run = train(machine, machine.cora, [*SHORT_RUN, "--workers", "2", "--backend", "gloo"])
    return gap_to_cpu(machine, run, machine.cora, SHORT_RUN)


def killed_worker(machine: Machine) -> str:
    run = machine.new_path()
    flags = [
        "--recipe",
        "paper",
        "--epochs",
        "1000000",
        "--patience",
        "0",
        "--worker-timeout",
        "15",
    ]
    with two_workers(machine, run, flags) as (first, second):
        metrics = run / "metrics.jsonl"
        while not (metrics.exists() and metrics.stat().st_size > 0):
            require(time.monotonic() < machine.deadline and first.poll() is None, "no epoch ended")
            time.sleep(0.05)
        second.kill()
        killed = time.monotonic()
        output = machine.finish(first)
    require(first.returncode == 1, f"the other worker exited {first.returncode}")
    require("worker 0 has no contact" in output, "the other worker did not name the cause")
    require("saved step" in output, "the other worker saved nothing")
    return f"the other saved its step, and ended after {time.monotonic() - killed:.1f} s"
