"""Whole trainings beside another program that keeps one core busy."""

import statistics
import subprocess
import sys
import time
from pathlib import Path

from harness import MEDIUM, Outcome, say, stored_graph

ROUNDS = 5


def milliseconds(command: list[str]) -> float:
    start = time.perf_counter()
    subprocess.run(command, capture_output=True, check=True)
    return (time.perf_counter() - start) * 1000


def compare_threads(name: str, command: list[str]) -> tuple[float, float]:
    """The median times with no flags, and with one thread."""
    pairs = [
        (milliseconds(command), milliseconds([*command, "--threads", "1"])) for _ in range(ROUNDS)
    ]
    default, single = (statistics.median(times) for times in zip(*pairs, strict=True))
    say(f"  {name:8}{default:8.0f} ms, and {single:.0f} with one thread: {default / single:.2f}")
    return default, single


def beside_a_busy_process(programs: Path) -> Outcome:
    """Gives the training for which the default is worst."""
    train = [str(programs / "gannet"), "train"]
    commands = {
        "cora": [*train, str(stored_graph(programs, "import cora"))],
        "medium": [*train, str(stored_graph(programs, MEDIUM)), "--recipe=large", "--epochs=1"],
    }
    with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as busy:
        try:
            results = [compare_threads(name, command) for name, command in commands.items()]
        finally:
            busy.kill()
    default, single = max(results, key=lambda pair: pair[0] / pair[1])
    return Outcome(default, "--threads 1", single)
