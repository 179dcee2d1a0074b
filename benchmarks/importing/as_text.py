"""as_text.py FOLDER makes up the tables of a graph of the large graph's size, as CSV.

nodes.csv and edges.csv have 99% of the rows, and more-nodes.csv and more-edges.csv the rest.
"""

import sys
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

NODES = 1_000_000
EDGES = 30_000_000
FEATURES = 100
CLASSES = 47


def node_table(first: int, end: int, random: np.random.Generator) -> pa.Table:
    count = end - first
    numbers = {f"x{i}": random.standard_normal(count, dtype=np.float32) for i in range(FEATURES)}
    return pa.table(
        {"id": np.arange(first, end), "label": random.integers(CLASSES, size=count), **numbers}
    )


def edge_table(count: int, nodes: int, random: np.random.Generator) -> pa.Table:
    ids = random.permutation(nodes)  # So that hubs do not have low ids.
    ends = ids[(nodes * random.random((2, count)) ** 2).astype(np.int64)]
    return pa.table({"source": ends[0], "target": ends[1]})


def main(folder: Path) -> None:
    if folder.exists():
        return
    random = np.random.default_rng(0)
    old_nodes = NODES * 99 // 100
    old_edges = EDGES * 99 // 100
    draft = folder.with_suffix(".draft")
    draft.mkdir(parents=True, exist_ok=True)
    pyarrow.csv.write_csv(node_table(0, old_nodes, random), draft / "nodes.csv")
    pyarrow.csv.write_csv(node_table(old_nodes, NODES, random), draft / "more-nodes.csv")
    pyarrow.csv.write_csv(edge_table(old_edges, old_nodes, random), draft / "edges.csv")
    pyarrow.csv.write_csv(edge_table(EDGES - old_edges, NODES, random), draft / "more-edges.csv")
    draft.rename(folder)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
