"""as_parquet.py EDGES.csv NODES.csv makes up NODES.csv, and saves both as Parquet beside them."""

import sys
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet


def node_table(count: int) -> pa.Table:
    random = np.random.default_rng(0)
    columns = {"id": np.arange(count), "label": random.integers(7, size=count)}
    cities = np.array([f"city {i}" for i in range(100)])[random.integers(100, size=count)]
    numbers = {f"x{i}": random.random(count, dtype=np.float32) for i in range(16)}
    return pa.table({**columns, "city": cities, **numbers})


def main(edges: Path, nodes: Path) -> None:
    if nodes.with_suffix(".parquet").exists():
        return
    edge_table = pyarrow.csv.read_csv(edges)
    pyarrow.parquet.write_table(edge_table, edges.with_suffix(".parquet"))
    table = node_table(1 + max(int(ends.to_numpy().max()) for ends in edge_table.columns))
    pyarrow.csv.write_csv(table, nodes)
    draft = nodes.with_suffix(".draft")
    pyarrow.parquet.write_table(table, draft)
    draft.rename(nodes.with_suffix(".parquet"))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
