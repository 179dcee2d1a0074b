"""Times a job from CSV files to predictions: whole_job.py TABLES THREADS [GANNET].

Without the program `gannet`, PyG does the job in this Python. The time includes starting either.
"""

import csv
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

EPOCHS = "3"
RUNS = 2
PEER_SCRIPT = Path(__file__).with_name("whole_job_peer.py")
Command = list[str | Path]


def with_gannet(gannet: str, tables: Path, output: Path, threads: str) -> list[Command]:
    graph, run = output.with_name("graph"), output.with_name("run")
    files: Command = ["--nodes", tables / "nodes.csv", "--edges", tables / "edges.csv"]
    flags = ["--recipe", "large", "--epochs", EPOCHS, "--threads", threads]
    return [
        [gannet, "import", *files, "-o", graph],
        [gannet, "train", graph, "-o", run, *flags],
        [gannet, "predict", run, graph, "-o", output, "--threads", threads],
    ]


def test_accuracy(tables: Path, predictions: Path) -> float:
    with (tables / "nodes.csv").open() as file:
        labels = {row["id"]: row["label"] for row in csv.DictReader(file) if row["split"] == "test"}
    with predictions.open() as file:
        right: int = sum(labels.get(row["id"]) == row["class"] for row in csv.DictReader(file))
    return right / len(labels)


def main(folder: str, threads: str, gannet: str = "") -> None:
    tables, times = Path(folder), []
    for _ in range(RUNS):
        with tempfile.TemporaryDirectory(dir=tables) as scratch:
            output = Path(scratch, "predictions.csv")
            peer: Command = [sys.executable, PEER_SCRIPT, tables, output, EPOCHS, threads]
            commands = with_gannet(gannet, tables, output, threads) if gannet else [peer]
            start = time.perf_counter()
            for command in commands:
                subprocess.run(command, capture_output=True, check=True)
            times.append(1000 * (time.perf_counter() - start))
            accuracy = test_accuracy(tables, output)
    # The first run warms the files and the libraries.
    work = {"accuracy": accuracy}
    print(json.dumps({"ms": times[1:], "work": work, "notes": {"percent_right": 100 * accuracy}}))


if __name__ == "__main__":
    main(*sys.argv[1:])
