"""The graph handle and its queries."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, Literal, Self, TypeAlias, cast, get_args

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from gannet import _core, _features, _inputs
from gannet._errors import FailedPreconditionError, require
from gannet._inputs import StrPath, edge_filter, integers, random_key
from gannet._types import (
    CacheStats,
    ColumnInfo,
    DrawnEdges,
    EdgeEnds,
    FeatureInfo,
    FeatureKey,
    Floats,
    GraphInfo,
    Int32s,
    Int64s,
    NeighborRows,
    PageRankOptions,
    RandomKey,
    Strategy,
    Types,
    Walks,
)

EdgeColumn: TypeAlias = Literal["weights", "types", "times", "positions"]
_SCHEME = "grpc://"


def fetch_dataset(name: str, *, shards: int = 1, quiet: bool = False) -> Path:
    """The folder of "cora", "citeseer" or "pubmed" as a stored graph, made on first use."""
    return _core.fetch_dataset(name, shards, quiet)


def verify_graph(folder: StrPath) -> None:
    """Reads every byte of a stored graph, and raises DataLossError at the first that is wrong."""
    _core.verify_graph(folder)


def _open(folder: str, threads: int) -> _core.Graph:
    return _core.open_graph(folder, threads)


def _connect(addresses: list[str], **options: object) -> _core.Graph:
    return _core.connect(addresses, **options)


def _feature(fields: dict[str, Any]) -> FeatureInfo:
    columns = [ColumnInfo(**column) for column in fields.pop("columns", [])]
    return FeatureInfo(**fields, columns=columns)


def _info(graph: _core.Graph) -> GraphInfo:
    fields = json.loads(graph.info())
    for scope in ("node", "edge"):
        counts, features = f"{scope}s_by_type", f"{scope}_features"
        fields[counts] = {int(key): count for key, count in fields[counts].items()}
        fields[features] = [_feature(feature) for feature in fields[features]]
    fields["edge_type_ends"] = [EdgeEnds(*ends) for ends in fields["edge_type_ends"]]
    return GraphInfo(**fields)


def _columns(wanted: Sequence[EdgeColumn]) -> list[bool]:
    known = get_args(EdgeColumn)
    require(set(wanted) <= set(known), f"columns must be a list of some of {known}, not {wanted!r}")
    return [name in wanted for name in known]


class Graph:
    """A read-only graph, in local files or behind servers. Get one from `open` or `connect`.

    Queries release the GIL and may run on many threads at once. Results follow the request row by
    row. `edge_types` limits a query to those types, given by name or number. `times` gives each
    node a moment (or all the same one), and `excluded` lists (source, target) pairs to leave out.

    A pickled Graph holds only its address and options. The copy opens or connects at its first
    query, and refuses to go on if another graph is there by then.
    """

    def __init__(self, _address: str, _reach: Callable[[], _core.Graph], _identity: str) -> None:
        self._address = _address
        self._reach = _reach
        self._identity = _identity
        self._flags: dict[str, object] = {}  # With which a command reaches it.
        self._opened: tuple[_core.Graph, GraphInfo] | None = None

    @classmethod
    def _reached(cls, address: str, reach: Callable[[], _core.Graph]) -> Self:
        core = reach()
        info = _info(core)
        graph = cls(address, reach, info.identity)
        graph._opened = core, info
        return graph

    @classmethod
    def open(cls, folder: StrPath, *, threads: int = 0) -> Self:
        """Maps a stored graph. One large query may use `threads`, or with 0 every core."""
        require(not str(folder).startswith(_SCHEME), f"{folder} names servers; use Graph.connect")
        path = _inputs.file(folder)
        return cls._reached(path, partial(_open, path, threads))

    @classmethod
    def connect(
        cls,
        addresses: str | Iterable[str],
        *,
        timeout: float = 20,
        cache_bytes: int = 256 << 20,
        tls: bool = False,
        tls_ca: StrPath | None = None,
        tls_cert: StrPath | None = None,
        tls_key: StrPath | None = None,
        token_file: StrPath | None = None,
        insecure: bool = False,
        quiet: bool = False,
    ) -> Self:
        """Connects to servers that together hold every shard: a list, or "grpc://a:1,b:2".

        `timeout` is in seconds. Waits and failovers are told on standard error, unless `quiet`.
        A token leaves this machine only under TLS, unless `insecure`.
        """
        listed = addresses.split(",") if isinstance(addresses, str) else addresses
        servers = [address.strip().removeprefix(_SCHEME) for address in listed]
        require(0.001 <= timeout <= 2e6, f"timeout must be 0.001 to 2e6 seconds, not {timeout}")
        files = {
            "tls_ca": tls_ca,
            "tls_cert": tls_cert,
            "tls_key": tls_key,
            "token_file": token_file,
        }
        paths = {name: _inputs.file(path) for name, path in files.items()}
        security = {"tls": tls, "insecure": insecure, **paths}
        limits = {"timeout_ms": round(timeout * 1000), "cache_bytes": int(cache_bytes)}
        reach = partial(_connect, servers, **security, **limits, quiet=quiet)
        graph = cls._reached(_SCHEME + ",".join(servers), reach)
        graph._flags = {"timeout": timeout, "cache": int(cache_bytes)}
        graph._flags |= {name: value for name, value in security.items() if value}
        return graph

    # Not done while unpickling: an error there ends a multiprocessing worker, and its pool hangs.
    def _open(self) -> tuple[_core.Graph, GraphInfo]:
        if self._opened is None:
            core = self._reach()
            info = _info(core)
            if info.identity != self._identity:
                raise FailedPreconditionError(
                    f"{self._address} now has another graph than the one that was pickled"
                )
            self._opened = core, info
        return self._opened

    @property
    def _handle(self) -> _core.Graph:
        return self._open()[0]

    def __reduce__(self) -> tuple[type[Self], tuple[object, ...]]:
        return type(self), (self._address, self._reach, self._identity)

    def __repr__(self) -> str:
        return f"<gannet.Graph at {self._address}>"

    @property
    def address(self) -> str:
        """The folder or "grpc://...", as the `gannet` command takes it."""
        return self._address

    @property
    def info(self) -> GraphInfo:
        return self._open()[1]

    def fingerprint(self) -> str:
        """Names the content: nodes, edges, features and splits. It is equal for any sharding."""
        return self._handle.fingerprint()

    def node_feature_info(self, feature: FeatureKey) -> FeatureInfo:
        return self.info.node_features[self._handle.feature_number(False, feature)]

    def edge_feature_info(self, feature: FeatureKey) -> FeatureInfo:
        return self.info.edge_features[self._handle.feature_number(True, feature)]

    def node_type(self, name: str) -> int:
        """The number of the node type with this name."""
        return self._handle.node_type(_inputs.texts("name", [name])[0])

    def edge_type(self, name: str) -> int:
        """The number of the edge type with this name, which may be "SOURCE:RELATION:TARGET"."""
        return self._handle.edge_type(_inputs.texts("name", [name])[0])

    def cache_stats(self) -> CacheStats:
        return CacheStats(*self._handle.cache_stats())

    def nodes(self, split: str = "all") -> Int64s:
        """The nodes of a split, in ascending order."""
        return self._handle.nodes(split)

    def nodes_at(self, split: str, positions: ArrayLike) -> Int64s:
        return self._handle.nodes_at(split, integers("positions", positions))

    def names(self, nodes: ArrayLike) -> list[str]:
        """On a graph without names, a node's name is its id in decimal."""
        return self._handle.names(integers("nodes", nodes))

    def ids(self, names: Iterable[str]) -> Int64s:
        return self._handle.ids(_inputs.texts("names", names))

    def node_types(self, nodes: ArrayLike) -> Int32s:
        return self._handle.node_types(integers("nodes", nodes))

    def node_weights(self, nodes: ArrayLike) -> Floats:
        return self._handle.node_weights(integers("nodes", nodes))

    def degrees(
        self,
        nodes: ArrayLike,
        *,
        edge_types: Types | None = None,
        times: ArrayLike | None = None,
        excluded: ArrayLike | None = None,
    ) -> Int64s:
        ids = integers("nodes", nodes)
        return self._handle.degrees(ids, edge_filter(len(ids), edge_types, times, excluded))

    def neighbors(
        self,
        nodes: ArrayLike,
        *,
        columns: Sequence[EdgeColumn] = (),
        edge_types: Types | None = None,
        times: ArrayLike | None = None,
        excluded: ArrayLike | None = None,
    ) -> NeighborRows:
        """The targets of each node's edges, sorted by type, target and creation time."""
        ids = integers("nodes", nodes)
        seen = edge_filter(len(ids), edge_types, times, excluded)
        return NeighborRows(**self._handle.neighbors(ids, seen, _columns(columns)))

    def sample_neighbors(
        self,
        nodes: ArrayLike,
        fanout: int,
        *,
        strategy: Strategy = "uniform",
        key: RandomKey | None = None,
        columns: Sequence[EdgeColumn] = (),
        edge_types: Types | None = None,
        times: ArrayLike | None = None,
        excluded: ArrayLike | None = None,
        page_rank: PageRankOptions | None = None,
    ) -> NeighborRows:
        """A row depends on its node and the options alone. PageRank's scores are the weights."""
        ids = integers("nodes", nodes)
        seen = edge_filter(len(ids), edge_types, times, excluded)
        wanted = _columns(columns)
        rank = page_rank or PageRankOptions()
        rows = self._handle.sample_neighbors(
            ids, fanout, strategy, random_key(key), seen, wanted, rank
        )
        return NeighborRows(**rows)

    def sample_nodes(
        self,
        count: int,
        *,
        strategy: Strategy = "uniform-with-replacement",
        types: Types | None = None,
        key: RandomKey | None = None,
    ) -> Int64s:
        """Draws from the whole graph. On another sharding only the distribution is the same."""
        wanted = _inputs.type_keys("types", types)
        return self._handle.sample_nodes(count, strategy, wanted, random_key(key))

    def sample_edges(
        self,
        count: int,
        *,
        strategy: Strategy = "uniform-with-replacement",
        types: Types | None = None,
        key: RandomKey | None = None,
    ) -> DrawnEdges:
        wanted = _inputs.type_keys("types", types)
        return DrawnEdges(**self._handle.sample_edges(count, strategy, wanted, random_key(key)))

    def random_walks(
        self,
        starts: ArrayLike,
        length: int,
        *,
        p: float = 1,
        q: float = 1,
        key: RandomKey | None = None,
        edge_types: Types | None = None,
        times: ArrayLike | None = None,
        excluded: ArrayLike | None = None,
    ) -> Walks:
        """node2vec walks of `length` steps. Repeat a start to get several walks from it."""
        ids = integers("starts", starts)
        seen = edge_filter(len(ids), edge_types, times, excluded)
        return Walks(**self._handle.random_walks(ids, length, p, q, random_key(key), seen))

    def node_features(
        self,
        nodes: ArrayLike,
        feature: FeatureKey = "features",
        *,
        dtype: DTypeLike | None = None,
        times: ArrayLike | None = None,
        out: NDArray[Any] | None = None,
    ) -> NDArray[Any]:
        """One feature as dense rows, [nodes, width], of `dtype` or else the stored type."""
        is_text = self.node_feature_info(feature).kind == "string"
        require(not is_text, f"feature {feature!r} holds strings; use read_node_features")
        outs = None if out is None else {feature: out}
        rows = self.read_node_features(nodes, [feature], dtype=dtype, times=times, out=outs)
        return cast(NDArray[np.generic], rows[feature])

    def read_node_features(
        self,
        nodes: ArrayLike,
        features: Sequence[FeatureKey],
        *,
        dtype: DTypeLike | None = None,
        sparse: bool = False,
        times: ArrayLike | None = None,
        out: Mapping[FeatureKey, NDArray[Any]] | None = None,
    ) -> dict[FeatureKey, _features.Feature]:
        """Several features in one call: dense rows, SparseRows if `sparse`, or lists of strings.

        A feature that has an array in `out` is written there, in that array's dtype.
        """
        ids = integers("nodes", nodes)
        schema, moments = self.info.node_features, _inputs.row_times(times, len(ids))
        return _features.read(
            self._handle, schema, ids, features, moments, dtype=dtype, sparse=sparse, out=out or {}
        )

    def read_edge_features(
        self,
        edges: ArrayLike,
        features: Sequence[FeatureKey],
        *,
        dtype: DTypeLike | None = None,
        sparse: bool = False,
        times: ArrayLike | None = None,
        out: Mapping[FeatureKey, NDArray[Any]] | None = None,
    ) -> dict[FeatureKey, _features.Feature]:
        """The same for edges, each given as (source, position in its row)."""
        ids = _inputs.pairs("edges", edges)
        schema, moments = self.info.edge_features, _inputs.row_times(times, len(ids))
        return _features.read(
            self._handle, schema, ids, features, moments, dtype=dtype, sparse=sparse, out=out or {}
        )
