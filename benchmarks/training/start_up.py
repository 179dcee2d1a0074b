"""How start-up grows with the graph and with the workers, from the lines that each worker logs."""

import re
import statistics
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from harness import LARGE, Outcome, say, stored_graph

TENTH = "generate --nodes 100000 --edges 3000000 --features 100 --classes 47"
CAME_UP = re.compile(r"came up in (\d+) ms, with (\d+) ms of CPU: (.*)")
SEEDS_A_WORKER = 32


@dataclass(frozen=True)
class Start:
    ms: int  # Until the end of the first step.
    cpu_ms: int
    stages: dict[str, int]


def starts(programs: Path, graph: Path, workers: int, batch: int) -> list[Start]:
    flags = ["--workers", str(workers), "--batch-size", str(batch), "--timings"]
    command = [str(programs / "gannet"), "train", str(graph), "--recipe", "large", *flags]
    found = []
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        for line in process.stderr or []:
            if match := CAME_UP.search(line):
                stages = {name: int(ms) for name, ms in re.findall(r"(\w[\w ]*) (\d+)", match[3])}
                found.append(Start(int(match[1]), int(match[2]), stages))
                if len(found) == workers:
                    process.terminate()
    if len(found) < workers:
        sys.exit(f"bench: {' '.join(command)} failed")
    return found


def describe(name: str, runs: list[Start]) -> None:
    stages = ", ".join(
        f"{stage} {statistics.median(run.stages[stage] for run in runs):.0f}"
        for stage in runs[0].stages
    )
    cpu = statistics.median(run.cpu_ms for run in runs)
    say(f"  {name:12}{statistics.median(run.ms for run in runs):7.0f} ms, CPU {cpu:.0f}: {stages}")


def in_turn(
    programs: Path, sides: dict[str, tuple[Path, int, int]], rounds: int
) -> list[list[Start]]:
    runs: list[list[Start]] = [[] for _ in sides]
    for _ in range(rounds):
        for run, side in zip(runs, sides.values(), strict=True):
            run += starts(programs, *side)
    for name, run in zip(sides, runs, strict=True):
        describe(name, run)
    return runs


def by_graph(programs: Path) -> Outcome:
    """The times end when the first step has its batch, and begins."""
    sides = {
        f"{name}, {workers}": (stored_graph(programs, command), workers, 1024)
        for workers in [1, 2]
        for name, command in [("a tenth", TENTH), ("large", LARGE)]
    }
    ready = [
        statistics.median(start.ms - start.stages["first step"] for start in run)
        for run in in_turn(programs, sides, rounds=7)
    ]
    alone, two = ready[1] / ready[0] - 1, ready[3] / ready[2] - 1
    say(f"  later by {alone:.0%} with 1 worker, and {two:.0%} with 2")
    return Outcome(ready[3], "a graph a tenth the size", ready[2])


def by_workers(programs: Path) -> Outcome:
    """The times are CPU times, and a worker's share of the batch stays the same."""
    graph = stored_graph(programs, LARGE)
    sides = {f"{count} workers": (graph, count, SEEDS_A_WORKER * count) for count in [4, 32]}
    few, many = (
        statistics.median(start.cpu_ms for start in run)
        for run in in_turn(programs, sides, rounds=3)
    )
    return Outcome(many, "each of 4 workers", few)
