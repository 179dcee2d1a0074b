"""as_tables.py ARRAYS FOLDER writes an exported graph as nodes.csv and edges.csv."""

import sys
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

from jobs.peers import load


def main(arrays: Path, folder: Path) -> None:
    labels, offsets = load(arrays, "labels.i64"), load(arrays, "offsets.i64")
    ids = np.arange(len(labels))
    splits = np.where(ids % 2 == 0, "val", "test").astype(object)
    splits[load(arrays, "train.i64")] = "train"
    features = load(arrays, "features.f32").reshape(len(ids), -1)
    numbers = {f"x{i}": column for i, column in enumerate(features.T)}
    nodes = pa.table({"id": ids, "label": labels, "split": splits, **numbers})
    edges = pa.table(
        {"source": ids.repeat(np.diff(offsets)), "target": load(arrays, "targets.i64")}
    )
    draft = folder.with_suffix(".draft")
    draft.mkdir(exist_ok=True)
    pyarrow.csv.write_csv(nodes, draft / "nodes.csv")
    pyarrow.csv.write_csv(edges, draft / "edges.csv")
    draft.rename(folder)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
