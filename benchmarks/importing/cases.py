"""Importing, beside DeepGNN's converter, and at a size beyond the memory given."""

import os
import subprocess
import sys
from pathlib import Path

from harness import (
    CACHE,
    CONVERTER,
    MEDIUM,
    Case,
    Outcome,
    Side,
    compare,
    deepgnn_edge_list,
    deepgnn_python,
    peer_sides,
    say,
    stored_graph,
)


def gannet(programs: Path, title: str, runs: int, flags: list[str | Path]) -> Side:
    script = Path(__file__).with_name("measure.py")
    output = CACHE / "bench" / "imported"
    return Side(title, [sys.executable, script, str(runs), programs / "gannet", output, *flags])


def beside_deepgnn(programs: Path) -> Outcome:
    python = deepgnn_python()
    if python is None:
        sys.exit("bench: DeepGNN is missing, and its environment writes this case's input")
    graph = stored_graph(programs, MEDIUM)
    file = deepgnn_edge_list(programs, python, graph)
    ours = gannet(programs, "gannet", 9, [file, "--label-feature", "1", "--shards", "2"])
    converted = graph.with_suffix(".deepgnn")
    peers = peer_sides("deepgnn", python, [CONVERTER, "convert", file, converted])
    return compare(ours, peers, tolerance=0, rounds=1)


def edge_list(programs: Path, edges: int) -> Path:
    file = CACHE / "bench" / f"edges-{edges}.csv"
    if not file.exists():
        say(f"bench: preparing {file}")
        file.parent.mkdir(parents=True, exist_ok=True)
        draft = file.with_suffix(".draft")
        with draft.open("wb") as output:
            subprocess.run([programs / "gannet-bench-edges", str(edges)], stdout=output, check=True)
        draft.rename(file)
    return file


def scale(programs: Path) -> Outcome:
    """The peer is ten imports of a tenth of the edges, so a ratio of 1 is linear time."""
    sides = []
    for edges in [10**7, 10**8]:
        flags: list[str | Path] = ["--edges", edge_list(programs, edges)]
        side = gannet(programs, f"{edges} edges", 3, [*flags, "--shards", "4", "--memory", "512M"])
        side.run()
        say(side.describe())
        if side.work["edges"] != edges:
            sys.exit(f"bench: {side.work['edges']} edges were stored, not {edges}")
        sides.append(side)
    return Outcome(sides[1].median, "ten imports of a tenth", 10 * sides[0].median)


def parquet(programs: Path) -> Outcome:
    """The peer is Gannet itself, on the same tables as CSV."""
    edges = edge_list(programs, 10**7)
    nodes = edges.with_name(f"nodes-of-{edges.name}")
    python = os.environ.get("GANNET_TOOLS_PYTHON", sys.executable)
    subprocess.run([python, Path(__file__).with_name("as_parquet.py"), edges, nodes], check=True)

    def side(ending: str) -> Side:
        tables: list[str | Path] = ["--edges", edges.with_suffix(ending)]
        tables += ["--nodes", nodes.with_suffix(ending)]
        return gannet(programs, f"gannet on {ending}", 2, tables)

    return compare(side(".parquet"), [side(".csv")], tolerance=0)


def update(programs: Path) -> Outcome:
    """The peer is Gannet itself, which imports all the rows from text."""
    tables = CACHE / "bench" / "large-tables"
    old = tables / "old"
    nodes, edges = tables / "nodes.csv", tables / "edges.csv"
    if not old.exists():
        say(f"bench: preparing {tables}")
        python = os.environ.get("GANNET_TOOLS_PYTHON", sys.executable)
        subprocess.run([python, Path(__file__).with_name("as_text.py"), tables], check=True)
        first: list[str | Path] = ["import", "--nodes", nodes, "--edges", edges, "-o", old]
        subprocess.run([programs / "gannet", *first], stdout=subprocess.DEVNULL, check=True)
    more_nodes, more_edges = tables / "more-nodes.csv", tables / "more-edges.csv"
    added: list[str | Path] = ["--base", old, "--nodes", more_nodes, "--edges", more_edges]
    whole: list[str | Path] = ["--nodes", nodes, more_nodes, "--edges", edges, more_edges]
    peer = gannet(programs, "gannet, all rows", 1, whole)
    return compare(gannet(programs, "gannet --base", 2, added), [peer], tolerance=0)


CASES: dict[str, Case] = {
    "import": beside_deepgnn,
    "import-parquet": parquet,
    "import-scale": scale,
    "import-update": update,
}
