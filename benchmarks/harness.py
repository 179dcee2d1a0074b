"""What every case shares: the peers' environments, the graphs, and running sides in turn."""

import json
import math
import os
import shutil
import statistics
import subprocess
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

CACHE = Path(os.environ["GANNET_CACHE"])
THREADS = "2"

ENVIRONMENTS = {
    "pyg": "pytorch=2.7.*=cpu* pyarrow pyg-lib pytorch_geometric pytorch_scatter pytorch_sparse",
    "dgl": "dgl=2.3.0 pytorch=2.3.1=cpu* torchdata=0.7.1",
    "faiss": "faiss-cpu=1.10.* numpy libblas=*=*mkl mkl=2024.*",
    "deepgnn": "pip",
}
DEEPGNN = ["deepgnn-ge==0.1.66", "numpy<2"]
CONVERTER = Path(__file__).parent / "importing" / "peers.py"
# Each peer runs with and without these, and its better time counts.
ALLOCATOR_SETTINGS = {"MALLOC_MMAP_MAX_": "0", "MALLOC_TRIM_THRESHOLD_": str(2**40)}

MEDIUM = "generate --nodes 170000 --edges 2400000 --features 128 --classes 40"
LARGE = "generate --nodes 1000000 --edges 30000000 --features 100 --classes 47"
# The arguments of `gannet import`, with paths within the samples.
TOLOKERS = (
    "--edges tolokers/edges.csv.gz --nodes tolokers/nodes-{seed}.csv.gz --label-column banned "
    "--undirected"
)


@dataclass(frozen=True)
class Outcome:
    gannet_ms: float
    peer: str | None = None
    peer_ms: float | None = None


class MissingInputError(Exception):
    """The case is skipped."""


# A case is given the folder of Gannet's programs.
Case = Callable[[Path], Outcome]


@dataclass
class Side:
    """A program whose last line is {"ms": [...], "work": {...}, "notes": {...}}."""

    name: str
    command: Sequence[str | Path]
    variables: dict[str, str] = field(default_factory=dict)
    times: list[float] = field(default_factory=list)
    work: dict[str, float] = field(default_factory=dict)
    notes: dict[str, float] = field(default_factory=dict)
    peak_mb: float = 0

    def run(self) -> None:
        variables = {**os.environ, "DGLBACKEND": "pytorch", **self.variables}
        with subprocess.Popen(self.command, stdout=subprocess.PIPE, env=variables) as process:
            output = process.stdout.read() if process.stdout else b""
            _, status, usage = os.wait4(process.pid, 0)
        if status != 0:
            sys.exit(f"bench: {self.name} failed")
        result = json.loads(output.splitlines()[-1])
        self.times += result["ms"]
        self.work = result["work"]
        self.notes = result.get("notes", {})
        self.peak_mb = max(self.peak_mb, usage.ru_maxrss / 1024)

    @property
    def median(self) -> float:
        return statistics.median(self.times)

    def describe(self) -> str:
        low, _, high = statistics.quantiles(self.times * (2 if len(self.times) == 1 else 1), n=4)
        notes = "".join(f"  {key} {value:.2f}" for key, value in self.notes.items())
        return (
            f"  {self.name:22}{self.median:9.2f} ms  quartiles {low:.2f} to {high:.2f}"
            f"  peak {self.peak_mb:.0f} MB{notes}"
        )


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def peer_python(environment: str) -> Path | None:
    """The environment's Python. It is installed from conda-forge if a conda program is at hand."""
    prefix = CACHE / "peers" / environment
    python = prefix / "bin" / "python"
    conda = next(filter(None, map(shutil.which, ["micromamba", "mamba", "conda"])), None)
    packages, installed = f"python=3.11 {ENVIRONMENTS[environment]}", prefix / "packages.txt"
    if conda and not (installed.exists() and installed.read_text() == packages):
        say(f"bench: installing into {prefix}: {packages}")
        command = [conda, "install" if python.exists() else "create", "-q", "-y", "-p", str(prefix)]
        command += ["-c", "conda-forge", *packages.split()]
        if subprocess.run(command, stdout=sys.stderr, check=False).returncode == 0:
            installed.write_text(packages)
    return python if python.exists() else None


def deepgnn_python() -> Path | None:
    """The Python of an environment with DeepGNN, which comes from PyPI."""
    python = peer_python("deepgnn")
    if python is None or python.with_name("deepgnn.installed").exists():
        return python
    if subprocess.run([python, "-m", "pip", "install", "-q", *DEEPGNN], check=False).returncode:
        return None
    python.with_name("deepgnn.installed").touch()
    return python


def peer_sides(name: str, python: Path | None, arguments: Sequence[str | Path]) -> list[Side]:
    """A peer with and without a tuned allocator, or nothing if it is not installed."""
    if python is None:
        say(f"bench: {name} is missing; with micromamba or conda on PATH it is installed")
        return []
    command = [python, *arguments]
    prefix = {"CONDA_PREFIX": str(python.parent.parent)}  # For torch.compile.
    tuned = Side(f"{name}, tuned malloc", command, prefix | ALLOCATOR_SETTINGS)
    return [Side(name, command, prefix), tuned]


def stored_graph(programs: Path, command: str) -> Path:
    graph = CACHE / "bench" / "-".join(word.lstrip("-") for word in command.split())
    if not graph.exists():
        say(f"bench: preparing {graph}")
        store = [str(programs / "gannet"), *command.split(), "-o", str(graph)]
        subprocess.run(store, stdout=subprocess.DEVNULL, check=True)
    return graph


def exported(programs: Path, graph: Path) -> Path:
    arrays = graph.with_suffix(".arrays")
    if not (arrays / "labels.i64").exists():  # The last file written.
        subprocess.run([programs / "gannet-bench", "export", graph, arrays], check=True)
    return arrays


def deepgnn_edge_list(programs: Path, python: Path, graph: Path) -> Path:
    file = graph.with_suffix(".csv")
    if not file.exists():
        say(f"bench: preparing {file}")
        subprocess.run([python, CONVERTER, "write", exported(programs, graph), file], check=True)
    return file


def deepgnn_converted(programs: Path, python: Path, graph: Path) -> Path:
    """In DeepGNN's own format and 2 partitions. Feature 0 is the input and feature 1 the label."""
    folder = graph.with_suffix(".deepgnn")
    if not folder.exists():
        file = deepgnn_edge_list(programs, python, graph)
        say(f"bench: preparing {folder}")
        subprocess.run([python, CONVERTER, "convert", file, folder], stdout=sys.stderr, check=True)
    return folder


def check_work(ours: Side, peer: Side, tolerance: float) -> None:
    for key, value in ours.work.items():
        allowed = 0 if isinstance(value, int) else tolerance
        if not math.isclose(value, peer.work[key], rel_tol=allowed):
            sys.exit(f"bench: {peer.name} did other work: {key} is {peer.work[key]}, not {value}")


def compare(ours: Side, peers: Sequence[Side], tolerance: float, rounds: int = 3) -> Outcome:
    """Runs the sides in turn. `tolerance` is how far a peer's work may be from ours."""
    for _ in range(rounds):
        for side in [ours, *peers]:
            side.run()
    say("\n".join(side.describe() for side in [ours, *peers]))
    for side in peers:
        check_work(ours, side, tolerance)
    best = min(peers, key=lambda side: side.median, default=None)
    return Outcome(ours.median, best.name, best.median) if best else Outcome(ours.median)
