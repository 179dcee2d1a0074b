"""Training steps and sampling, beside PyG and DGL."""

import os
import subprocess
import sys
from functools import partial
from pathlib import Path

from harness import (
    CACHE,
    LARGE,
    MEDIUM,
    THREADS,
    TOLOKERS,
    Case,
    MissingInputError,
    Outcome,
    Side,
    compare,
    exported,
    peer_python,
    peer_sides,
    stored_graph,
)
from training import busy, start_up

# From each peer's name in peers.py to its environment.
MODELS = {"pyg-csr": "pyg", "pyg-bag": "pyg", "dgl-bag": "dgl"}
MINIBATCHES = {"pyg": "pyg", "dgl": "dgl"}
SAMPLERS = {"pyg-lib": "pyg", "graphbolt": "dgl"}
STACKS = {"pyg": "pyg", "pyg-compiled": "pyg", "pyg-sparse": "pyg", "dgl": "dgl"}

AS_GANNET_SETS = {"GOMP_SPINCOUNT": "5000"}  # For its trainer; see cli/launch/hand_over.cc.


def gannet(programs: Path, title: str, case: str, graph: Path) -> Side:
    return Side(title, [programs / "gannet-bench", case, graph, THREADS], AS_GANNET_SETS)


def beside_peers(
    case: str, command: str, peers: dict[str, str], tolerance: float, programs: Path
) -> Outcome:
    graph = stored_graph(programs, command)
    script = Path(__file__).with_name("peers.py")
    sides = []
    for peer, environment in peers.items():
        arguments: list[str | Path] = [script, case, peer, exported(programs, graph), THREADS]
        sides += peer_sides(peer, peer_python(environment), arguments)
    return compare(gannet(programs, "gannet", case, graph), sides, tolerance)


def default_model(case: str, peers: dict[str, str], programs: Path, graph: Path) -> Outcome:
    arrays = graph.with_suffix(f".{case}") if case == "deep-step" else exported(programs, graph)
    subprocess.run([programs / "gannet-bench", f"export-{case}", graph, arrays], check=True)
    script = Path(__file__).with_name("default_peers.py")
    sides = []
    for peer, environment in peers.items():
        sides += peer_sides(peer, peer_python(environment), [script, case, peer, arrays, THREADS])
    return compare(gannet(programs, "gannet", case, graph), sides, 0.25, rounds=1)


def deep_step(programs: Path) -> Outcome:
    if "GANNET_SAMPLES" not in os.environ:
        raise MissingInputError("GANNET_SAMPLES does not name a folder with tolokers")
    graph = CACHE / "bench" / "tolokers"
    flags = TOLOKERS.format(seed=0).split()
    store: list[str | Path] = [programs / "gannet", "import", *flags, "-o", graph, "--force"]
    subprocess.run(store, cwd=os.environ["GANNET_SAMPLES"], capture_output=True, check=True)
    return default_model("deep-step", STACKS, programs, graph)


def link_step(programs: Path) -> Outcome:
    return default_model("link-step", {"pyg": "pyg"}, programs, stored_graph(programs, MEDIUM))


def sampling_with_gaps(stride: int, programs: Path) -> Outcome:
    gaps = stored_graph(programs, f"{LARGE} --id-stride {stride}")
    plain = gannet(programs, "gannet without gaps", "sampling", stored_graph(programs, LARGE))
    return compare(gannet(programs, "gannet", "sampling", gaps), [plain], 0.02, rounds=7)


def two_workers(programs: Path) -> Outcome:
    step = [programs / "gannet-bench", "minibatch-step", stored_graph(programs, LARGE)]
    pinned = Path(__file__).with_name("pinned.py")
    two, one = (
        Side(name, [sys.executable, pinned, count, *map(str, step), "1"])
        for name, count in [("two workers", "2"), ("one worker", "1")]
    )
    return compare(two, [one], 1e-4)


def flat_memory(programs: Path) -> Outcome:
    side = gannet(programs, "gannet", "flat-memory", stored_graph(programs, LARGE))
    return compare(side, [], 0, rounds=1)


CASES: dict[str, Case] = {
    # Their work is the seeds and the accuracy reached, which each side's initialisation moves.
    "cora-step": partial(beside_peers, "cora-step", "import cora", MODELS, 0.15),
    "cora-full-step": partial(beside_peers, "cora-full-step", "import cora", MODELS, 0.15),
    # Its work is the seeds and the loss reached.
    "minibatch-step": partial(beside_peers, "minibatch-step", LARGE, MINIBATCHES, 0.25),
    "deep-step": deep_step,
    "link-step": link_step,
    "two-workers": two_workers,
    "busy-process": busy.beside_a_busy_process,
    "flat-memory": flat_memory,
    "start-up-graph": start_up.by_graph,
    "start-up-workers": start_up.by_workers,
    "sampling": partial(beside_peers, "sampling", LARGE, SAMPLERS, 0.02),
    "sampling-gaps": partial(sampling_with_gaps, 1009),
    "sampling-wide": partial(sampling_with_gaps, 1000003),
}
