"""What a user waits for: a whole job, every node, one node, and each node's best links."""

import os
import subprocess
import sys
from functools import partial
from pathlib import Path

from harness import (
    LARGE,
    MEDIUM,
    THREADS,
    Case,
    Outcome,
    Side,
    compare,
    exported,
    peer_python,
    peer_sides,
    say,
    stored_graph,
)
from training.cases import AS_GANNET_SETS

LINKS = "generate --nodes 50000 --edges 500000 --features 64 --classes 20"


def trained(programs: Path, graph: Path, flags: str) -> Path:
    run = graph.with_suffix(".run")
    if not (run / "weights.safetensors").exists():
        say(f"bench: preparing {run}")
        train: list[str | Path] = [programs / "gannet", "train", graph, "-o", run, "--force"]
        subprocess.run([*train, "--epochs", "1", *flags.split()], stdout=sys.stderr, check=True)
    return run


def using_a_model(case: str, command: str, flags: str, peers: list[str], programs: Path) -> Outcome:
    """PyG and DGL get the run's weights, and must give its logits."""
    graph = stored_graph(programs, command)
    run, script = trained(programs, graph, flags), Path(__file__).with_name("peers.py")
    sides = []
    for peer in peers:
        arguments: list[str | Path] = [script, case, peer, run, exported(programs, graph), THREADS]
        sides += peer_sides(peer, peer_python(peer), arguments)
    ours: list[str | Path] = [programs / "gannet-bench-predict", case, run, graph, THREADS]
    return compare(Side("gannet", ours, AS_GANNET_SETS), sides, 1e-4, rounds=1)


def whole_job(programs: Path) -> Outcome:
    """The test accuracies must be within a hundredth of each other."""
    graph = stored_graph(programs, MEDIUM)
    tables, script = graph.with_suffix(".tables"), Path(__file__).with_name("whole_job.py")
    if not tables.exists():
        say(f"bench: preparing {tables}")
        write: list[str | Path] = [script.with_name("as_tables.py"), exported(programs, graph)]
        subprocess.run([os.environ["GANNET_TOOLS_PYTHON"], *write, tables], check=True)
    ours = Side("gannet", [sys.executable, script, tables, THREADS, programs / "gannet"])
    peers = peer_sides("pyg", peer_python("pyg"), [script, tables, THREADS])
    return compare(ours, peers, 0.01, rounds=1)


CASES: dict[str, Case] = {
    "whole-job": whole_job,
    "predict-all": partial(using_a_model, "predict-all", LARGE, "--recipe large", ["pyg", "dgl"]),
    "predict-one": partial(using_a_model, "predict-one", LARGE, "--recipe large", ["pyg"]),
    "top-k": partial(using_a_model, "top-k", LINKS, "--task link --no-baselines", ["faiss"]),
}
