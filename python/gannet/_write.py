"""Writing a stored graph from arrays."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gannet import _core
from gannet._columns import Column, as_array, feature_column, is_text
from gannet._errors import require
from gannet._graph import Graph
from gannet._inputs import StrPath, integers, texts
from gannet._labels import LabelRules, label_column
from gannet._types import Int64s


class _Table:
    """The nodes or the edges, whose every column must have the same length."""

    def __init__(self, what: str, rows: int, features: list[Column]) -> None:
        self._what, self._rows = what, rows
        for column in features:
            self.check(f"feature {column.info.name!r}", column.rows)
        self.schema = json.dumps([asdict(column.info) for column in features])
        self.features = [column.data for column in features]

    def check(self, name: str, rows: int) -> None:
        require(rows == self._rows, f"{name} has {rows} rows for {self._rows} {self._what}")

    def integers(
        self, name: str, values: ArrayLike | None, dtype: type[np.integer[Any]] = np.int64
    ) -> NDArray[Any]:
        if values is None:
            return np.empty(0, dtype)
        array = as_array(values)
        if array.dtype.kind == "M":  # Whole seconds since 1970, as `gannet import` stores dates.
            missing = np.iinfo(np.int64).max if name == "removed" else np.iinfo(np.int64).min
            array = np.where(np.isnat(array), missing, array.astype("M8[s]").astype(np.int64))
        array = integers(name, array, dtype)
        self.check(name, len(array))
        return array

    def types(self, name: str, values: ArrayLike | None) -> tuple[NDArray[Any], list[bytes]]:
        """Types that are strings are numbered in byte order."""
        names: list[bytes] = []
        if values is not None and is_text(array := as_array(values)):
            given = texts(name, array)
            names = sorted(set(given))
            number = {text: index for index, text in enumerate(names)}
            values = [number[text] for text in given]
        return self.integers(name, values, np.int32), names

    def weights(self, name: str, values: ArrayLike | None) -> NDArray[np.float32]:
        if values is None:
            return np.empty(0, np.float32)
        array = as_array(values)
        require(array.ndim == 1 and array.dtype.kind in "biuf", f"{name} must be a row of numbers")
        self.check(name, len(array))
        return np.require(array, np.float32, ["C", "A"])


def _vector(name: str, values: ArrayLike) -> NDArray[Any]:
    array = as_array(values)
    require(array.ndim == 1, f"{name} must have one dimension, not the shape {array.shape}")
    return array


def _split(name: str, values: ArrayLike) -> NDArray[Any]:
    """Ids, or a mask of booleans. Zeros and ones with a repeat make no sense as ids."""
    array = _vector(f"split {name!r}", values)
    binary = array.dtype.kind in "iuf" and np.isin(array, (0, 1)).all()
    return array.astype(bool) if binary and len(np.unique(array)) < len(array) else array


def write_graph(
    folder: StrPath,
    sources: ArrayLike,
    targets: ArrayLike,
    *,
    nodes: ArrayLike | None = None,
    node_features: Mapping[str, object] | None = None,
    labels: ArrayLike | None = None,
    classes: Sequence[str | int] | None = None,
    label_kind: Literal["class", "number"] | None = None,
    missing_labels: Sequence[str | float] | None = None,
    spellings: Literal["merge", "keep"] | None = None,
    splits: Mapping[str, ArrayLike] | None = None,
    node_types: ArrayLike | None = None,
    node_weights: ArrayLike | None = None,
    edge_features: Mapping[str, object] | None = None,
    edge_types: ArrayLike | None = None,
    edge_weights: ArrayLike | None = None,
    created: ArrayLike | None = None,
    removed: ArrayLike | None = None,
    undirected: bool = False,
    reverse: bool = False,
    drop_self_loops: bool = False,
    merge: Literal["first", "sum"] | None = None,
    missing_nodes: Literal["error", "drop", "create"] | None = None,
    shards: int = 1,
    memory: int = 2 << 30,
    force: bool = False,
) -> Graph:
    """Stores a graph, whole or not at all, and opens it. A source gathers from its targets.

    Ids are integers, or all strings. Whatever is given for nodes has a row for each of `nodes`,
    which are 0, 1, 2 and so on by default; if nothing is, the nodes are the edges' ends. A feature
    is an array of numbers or strings, a SciPy sparse matrix or SparseRows; NaN is a missing
    number. A split is ids, or a mask over `nodes`. Labels are read as `gannet import` reads them,
    unless `classes` lists the classes: then a label is one of them, or its position there. The
    remaining options are the flags of `gannet import`.
    """
    columns = [feature_column(*item) for item in (node_features or {}).items()]
    if labels is not None:
        rules = LabelRules(label_kind or "detect", missing_labels, spellings or "refuse")
        columns.append(label_column(labels, classes, rules))
    members = {name: _split(name, ids) for name, ids in (splits or {}).items()}
    if nodes is None:
        masks = [array for array in members.values() if array.dtype == bool]
        others = [
            np.size(array) for array in (node_types, node_weights, *masks) if array is not None
        ]
        nodes = np.arange(next(iter([*(column.rows for column in columns), *others]), 0))
    listed, ends = (
        _vector("nodes", nodes),
        (_vector("sources", sources), _vector("targets", targets)),
    )
    named = any(map(is_text, (listed, *ends)))

    node_table = _Table("nodes", len(listed), columns)
    edge_columns = [feature_column(*item) for item in (edge_features or {}).items()]
    edge_table = _Table("edges", len(ends[0]), edge_columns)
    edge_table.check("targets", len(ends[1]))
    node_type_ids, node_type_names = node_table.types("node_types", node_types)
    edge_type_ids, edge_type_names = edge_table.types("edge_types", edge_types)
    builder = _core.GraphBuilder(
        folder,
        shards=shards,
        node_features=node_table.schema,
        edge_features=edge_table.schema,
        force=force,
        reverse=reverse,
        undirected=undirected,
        drop_self_loops=drop_self_loops,
        merge=merge or "none",
        missing_nodes=missing_nodes or ("error" if len(listed) else "create"),
        memory=int(memory),
        node_type_names=node_type_names,
        edge_type_names=edge_type_names,
    )

    def ids(name: str, array: NDArray[Any]) -> Int64s:
        if named:
            return builder.ids(texts(f"with named nodes, {name}", array))
        return integers(name, array)

    node_ids = ids("nodes", listed)
    weights = node_table.weights("node_weights", node_weights)
    builder.add_nodes(node_ids, node_type_ids, weights, node_table.features)
    builder.add_edges(
        ids("sources", ends[0]),
        ids("targets", ends[1]),
        edge_type_ids,
        edge_table.weights("edge_weights", edge_weights),
        edge_table.integers("created", created),
        edge_table.integers("removed", removed),
        edge_table.features,
    )
    for name, array in members.items():
        if array.dtype == bool:
            node_table.check(f"the mask of split {name!r}", len(array))
        chosen = node_ids[array] if array.dtype == bool else ids(f"split {name!r}", array)
        builder.add_to_split(name, chosen)
    builder.finish()
    return Graph.open(folder)
