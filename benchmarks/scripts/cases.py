"""A PyG script before and after its import is changed to gannet.nn."""

import subprocess
from pathlib import Path

from harness import MEDIUM, THREADS, Case, Outcome, compare, exported, peer_sides, stored_graph


def gat(programs: Path) -> Outcome:
    """The allocator is the script's, so both sides run with and without a tuned one."""
    ask = ["python", "-c", "import sys; print(sys.executable)"]
    run = Path(__file__).parents[2] / "run"
    python = Path(subprocess.check_output([run, *ask], text=True).strip())
    script = Path(__file__).with_name("script.py")
    data: list[str | Path] = [exported(programs, stored_graph(programs, MEDIUM)), THREADS]
    plain, ours = peer_sides("gannet", python, [script, "gannet.nn", *data])
    compare(plain, [], 0, rounds=1)
    peers = peer_sides("pyg", python, [script, "torch_geometric.nn", *data])
    peers += peer_sides("pyg, compiled", python, [script, "torch_geometric.nn", *data, "compiled"])
    return compare(ours, peers, 1e-3, rounds=1)


CASES: dict[str, Case] = {"python-gat": gat}
