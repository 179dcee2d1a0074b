"""Trains on public graphs with no flags, and prints the test figures. See docs/performance.md."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from harness import TOLOKERS, say
from linear_probe import probe_accuracy


@dataclass(frozen=True)
class Row:
    """The arguments of `gannet import` and `gannet train`, with paths within the samples."""

    source: str
    figure: str
    target: float
    task: str = ""


ROWS = {
    "tolokers": Row(TOLOKERS, "roc_auc", 0.845),
    "minesweeper": Row("npz/minesweeper.npz", "roc_auc", 0.93),
    "amazon-photo": Row("npz/amazon-photo.npz --undirected", "accuracy", 0.96),
    "coauthor-cs": Row("npz/coauthor-cs.npz --undirected", "accuracy", 0.955),
    "dblp": Row(
        "--edges author:writes:paper=dblp/paper-author.csv.gz "
        "--edges paper:has:term=dblp/paper-term.csv.gz "
        "--edges paper:in:venue=dblp/paper-venue.csv.gz --nodes author=dblp/authors.csv "
        "--features author=dblp/author-words.npz --features paper=dblp/paper-words.npz "
        "--features term=dblp/term-vectors.npy",
        "macro_f1",
        0.93,
    ),
    "counties": Row("counties --label-column income --undirected", "r2", 0.75),
    "citeseer-links": Row(
        "--edges links/citeseer-edges.csv --features {words} --undirected",
        "mrr",
        0.55,
        "--task link --negatives links/citeseer-negatives.csv",
    ),
    "lastfm": Row("links/lastfm.csv.gz", "recall_at_10", 0.19, "--task link"),
    "collegemsg": Row(
        "links/collegemsg.txt.gz", "average_precision", 0.88, "--task link --split-by time"
    ),
    "bitcoin-otc": Row(
        "links/bitcoin-otc.csv --edge-label-column sign --undirected", "roc_auc", 0.83
    ),
    "cora-embed": Row("cora", "probe_accuracy", 0.79, "--task embed"),
}


@dataclass(frozen=True)
class Measured:
    figure: float
    seconds: float
    peak_mb: float


@dataclass(frozen=True)
class Bench:
    gannet: Path
    samples: Path
    threads: list[str]

    def run(self, *arguments: str | Path) -> tuple[str, float]:
        """Its standard output, and its peak memory in MB."""
        command = [self.gannet, *arguments]
        with (
            tempfile.TemporaryFile("w+") as log,
            subprocess.Popen(
                command, stdout=subprocess.PIPE, stderr=log, cwd=self.samples, text=True
            ) as process,
        ):
            output = process.stdout.read() if process.stdout else ""
            _, status, usage = os.wait4(process.pid, 0)
            if status != 0:
                log.seek(0)
                sys.exit(f"bench: {log.read()}")
        return output, usage.ru_maxrss / 1024

    def query(self, graph: str | Path, *arguments: str) -> Any:
        """The answer's field that is named like the query."""
        return json.loads(self.run("query", graph, *arguments)[0])[arguments[0]]

    def write_citeseer_words(self, file: Path) -> None:
        nodes = self.query("citeseer", "nodes")
        rows = self.query("citeseer", "features", "--sparse", "--nodes", ",".join(map(str, nodes)))
        lines = [f"{node},{word},1\n" for node in nodes for word, _ in rows[node]]
        file.write_text("node_id,feature_id,value\n" + "".join(lines))

    def probe(self, run: Path, graph: Path) -> float:
        file = run.with_name("vectors.csv")
        self.run("predict", run, graph, "-o", file)
        vectors = np.loadtxt(file, delimiter=",", skiprows=1)[:, 1:]
        splits = []
        for split in ["train", "val", "test"]:
            nodes = self.query(graph, "nodes", "--split", split)
            listed = ",".join(map(str, nodes))
            labels = self.query(graph, "features", "--features", "label", "--nodes", listed)
            splits.append((vectors[nodes], np.array(labels, dtype=np.int64).ravel()))
        return probe_accuracy(*splits)

    def measure(self, name: str, seed: int) -> Measured:
        row = ROWS[name]
        with tempfile.TemporaryDirectory() as folder:
            graph, run, words = (Path(folder) / leaf for leaf in ["graph", "run", "words.csv"])
            if "{words}" in row.source:
                self.write_citeseer_words(words)
            source = [word.format(seed=seed, words=words) for word in row.source.split()]
            self.run("import", *source, "-o", graph)
            flags = [*row.task.split(), "--seed", str(seed), "--json", *self.threads]
            start = time.monotonic()
            output, peak_mb = self.run("train", graph, "-o", run, *flags)
            seconds = time.monotonic() - start
            probed = row.figure == "probe_accuracy"
            figure = self.probe(run, graph) if probed else json.loads(output)[f"test_{row.figure}"]
        result = Measured(figure, seconds, peak_mb)
        say(f"{name}, seed {seed}: {result.figure:.4f} in {result.seconds:.0f} s")
        return result


def table_line(name: str, runs: list[Measured]) -> str:
    figures = [run.figure for run in runs]
    mean = statistics.mean(figures)
    target = ROWS[name].target
    return (
        f"| {name} | `{ROWS[name].figure}` | {mean:.3f} | {min(figures):.3f} to {max(figures):.3f} "
        f"| {target}{'' if mean >= target else ', missed'} "
        f"| {max(run.seconds for run in runs):.0f} s | {max(run.peak_mb for run in runs):.0f} MB |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="./run bench accuracy", description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="GRAPH", help=", ".join(ROWS))
    parser.add_argument("--seeds", type=int, default=3, choices=[1, 2, 3])
    parser.add_argument("--jobs", type=int, default=1, help="runs at once, then on a thread each")
    parser.add_argument("--bin", type=Path, required=True, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    for name in set(arguments.rows) - set(ROWS):
        parser.error(f"there is no graph {name}; there are {', '.join(ROWS)}")
    if not os.environ.get("GANNET_SAMPLES"):
        parser.error("set GANNET_SAMPLES to the folder of the graphs; see docs/performance.md")
    os.environ.setdefault("GANNET_DATA", os.environ["GANNET_SAMPLES"])
    bench = Bench(
        arguments.bin.resolve() / "gannet",
        Path(os.environ["GANNET_SAMPLES"]),
        ["--threads", "1"] if arguments.jobs > 1 else [],
    )
    print("| Graph | Test figure | Mean | Range | Target | Longest run | Memory |")
    print("|---|---|---|---|---|---|---|", flush=True)
    with ThreadPoolExecutor(arguments.jobs) as pool:
        runs = {
            name: [pool.submit(bench.measure, name, seed) for seed in range(arguments.seeds)]
            for name in arguments.rows or ROWS
        }
        for name, futures in runs.items():
            print(table_line(name, [future.result() for future in futures]), flush=True)


if __name__ == "__main__":
    main()
