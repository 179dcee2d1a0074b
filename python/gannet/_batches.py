"""Neighbourhoods of several hops: subgraphs, blocks and whole batches."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from gannet import _core, _inputs
from gannet._graph import EdgeColumn, Graph, _columns
from gannet._inputs import integers, numbers, random_key, type_keys
from gannet._types import (
    Batch,
    Block,
    Blocks,
    Capacity,
    FeatureKey,
    PageRankOptions,
    RandomKey,
    SparseRows,
    Strategy,
    SubGraphResult,
    Types,
)


def _with_blocks(fields: dict[str, Any], degrees: bool) -> dict[str, Any]:
    fields["blocks"] = [Block(**block) for block in fields["blocks"]]
    if degrees and fields["degrees"] is None:  # There were no seeds.
        fields["degrees"] = np.empty(0, np.int64)
    return fields


def sub_graph(
    graph: Graph,
    seeds: ArrayLike,
    hops: int = 1,
    *,
    edge_types: Types | None = None,
    reverse_edges: bool = True,
    self_loops: bool = True,
) -> SubGraphResult:
    """DeepGNN's subgraph: the edges of every node within hops - 1 of a seed, and their ends."""
    ids, types = integers("seeds", seeds), type_keys("edge_types", edge_types)
    found = _core.sub_graph(graph._handle, ids, hops, types, reverse_edges, self_loops)
    return SubGraphResult(**found)


def sample_blocks(
    graph: Graph,
    seeds: ArrayLike,
    fanouts: ArrayLike,
    *,
    strategy: Strategy = "uniform",
    key: RandomKey | None = None,
    edge_types: Types | None = None,
    times: ArrayLike | None = None,
    excluded: ArrayLike | None = None,
    weights: bool = False,
    types: bool = False,
    edge_times: bool = False,
    edge_features: Sequence[FeatureKey] = (),
    degrees: bool = False,
    page_rank: PageRankOptions | None = None,
) -> Blocks:
    """A renumbered block for each fanout, which are given from the seeds outward.

    `weights`, `types` and `edge_times` ask for those of each block's edges.
    """
    ids = integers("seeds", seeds)
    found = _core.sample_blocks(
        graph._handle,
        ids,
        fanouts=numbers("fanouts", fanouts),
        strategy=strategy,
        key=random_key(key),
        edge_filter=_inputs.edge_filter(len(ids), edge_types, times, excluded),
        weights=weights,
        types=types,
        edge_times=edge_times,
        edge_features=edge_features,
        degrees=degrees,
        page_rank=page_rank or PageRankOptions(),
    )
    return Blocks(**_with_blocks(found, degrees))


class GATQuery:
    """Turns seeds into a Batch of nodes, features, labels and edges. It pickles like a Graph.

    Without `fanouts` it takes `hops` whole neighbourhoods. The shape "subgraph" is DeepGNN's: one
    block for all layers, with reverses and self loops. Sizes are rounded up by less than a quarter,
    or to `capacity`, unless `pad` is off. `edge_columns` asks for the "weights", "types" or "times"
    of each block's edges. A missing number among the features of nodes and edges is read as
    `missing_value`, which may be NaN.
    """

    def __init__(
        self,
        graph: Graph,
        *,
        features: FeatureKey | None = "features",
        label: FeatureKey | None = "label",
        edge_types: Types | None = None,
        hops: int = 2,
        fanouts: ArrayLike | None = None,
        strategy: Strategy = "uniform",
        shape: Literal["blocks", "subgraph"] = "blocks",
        feature_form: Literal["dense", "sparse", "as-stored"] = "dense",
        degrees: bool = False,
        capacity: Capacity | None = None,
        edge_features: FeatureKey | None = None,
        pad: bool = True,
        edge_columns: Sequence[EdgeColumn] = (),
        missing_value: float = 0,
    ) -> None:
        self._graph = graph
        self._options = {
            "features": features,
            "label": label,
            "edge_types": type_keys("edge_types", edge_types),
            "hops": hops,
            "fanouts": numbers("fanouts", fanouts),
            "strategy": strategy,
            "shape": shape,
            "feature_form": feature_form,
            "degrees": degrees,
            "capacity": capacity,
            "edge_features": edge_features,
            "pad": pad,
            "edge_columns": _columns(edge_columns),
            "missing_value": float(missing_value),
        }
        self._query: _core.GATQuery | None = _core.GATQuery(graph._handle, **self._options)

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_query": None}

    def __call__(
        self,
        seeds: ArrayLike,
        key: RandomKey | None = None,
        *,
        times: ArrayLike | None = None,
        excluded: ArrayLike | None = None,
    ) -> Batch:
        if self._query is None:
            self._query = _core.GATQuery(self._graph._handle, **self._options)
        ids = integers("seeds", seeds)
        _, moments, hidden = _inputs.edge_filter(len(ids), None, times, excluded)
        batch = self._query.ask(ids, random_key(key), moments, hidden)
        if isinstance(batch["features"], dict):
            batch["features"] = SparseRows(**batch["features"])
        if (values := batch.pop("label_values")) is not None:
            batch["labels"] = values
        return Batch(**_with_blocks(batch, bool(self._options["degrees"])))
