"""Options and results. Their fields have the names and meanings of the C++ structs'."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gannet._errors import ResourceExhaustedError

Int32s: TypeAlias = NDArray[np.int32]
Int64s: TypeAlias = NDArray[np.int64]
Floats: TypeAlias = NDArray[np.float32]
# A feature's name, or its position in GraphInfo's list.
FeatureKey: TypeAlias = str | int
# One type or several, each a name or a number.
Types: TypeAlias = ArrayLike | Sequence[str | int]
Strategy: TypeAlias = Literal[
    "uniform",
    "uniform-with-replacement",
    "weighted",
    "weighted-with-replacement",
    "top-weight",
    "most-recent",
    "page-rank",
]

ALL_NEIGHBORS = -1  # As a fanout.


class RandomKey(NamedTuple):
    """Names a stream of random numbers. The same key gives the same sample, so change the step."""

    seed: int = 0
    step: int = 0
    layer: int = 0


class PageRankOptions(NamedTuple):
    alpha: float = 0.15  # The chance of returning to the start at each step.
    epsilon: float = 1e-4  # The mass left unspread at a node is below epsilon times its degree.


class Capacity(NamedTuple):
    """Fixed sizes for every batch. One that needs more raises ResourceExhaustedError."""

    seeds: int
    nodes: int
    edges: int  # In each block.
    feature_values: int = 0  # For sparse features. 0: a bucket size.


@dataclass(frozen=True)
class CacheStats:
    hits: int
    misses: int
    bytes: int

    @property
    def hit_rate(self) -> float:
        return self.hits / (self.hits + self.misses) if self.hits else 0.0


@dataclass(frozen=True)
class ColumnInfo:
    """A column of the table that a feature came from. A column of vectors is wider than 1."""

    name: str
    width: int = 1
    kind: Literal["number", "vector", "category", "set", "time", "text"] = "number"


@dataclass(frozen=True)
class FeatureInfo:
    name: str
    kind: Literal["dense", "sparse", "string"]
    dtype: str
    width: int
    temporal: bool = False
    classes: list[str] = field(default_factory=list)  # Their names, if it is a label.
    scaling: str = ""
    column_offsets: list[float] = field(default_factory=list)
    column_factors: list[float] = field(default_factory=list)
    columns: list[ColumnInfo] = field(default_factory=list)  # If they have names.
    missing: bool = False  # Some numbers may be missing, and are NaN.
    withheld: bool = False  # No input to a model: an identifier, or a copy of the label.
    types: list[int] = field(
        default_factory=list
    )  # Of the nodes or edges that have it, if not all.


class EdgeEnds(NamedTuple):
    """The node types that the edges of one type join."""

    source: int
    target: int


@dataclass(frozen=True)
class GraphInfo:
    identity: str  # Differs once the content or the sharding differs.
    nodes: int
    edges: int  # Directed: an undirected edge counts twice.
    shards: int
    classes: int  # Of the feature "label", or 0.
    nodes_by_type: dict[int, int]
    edges_by_type: dict[int, int]
    named: bool
    weighted: bool
    temporal: bool
    node_features: list[FeatureInfo]
    edge_features: list[FeatureInfo]
    splits: dict[str, int]
    node_type_names: list[str]
    edge_type_names: list[str]
    edge_type_ends: list[EdgeEnds] = field(default_factory=list)  # If the relations were declared.
    edge_splits: dict[str, int] = field(default_factory=dict)  # Counts of the edge feature "split".


@dataclass(eq=False)
class SparseRows:
    """Row i is entries offsets[i] to offsets[i + 1], as in SciPy's CSR matrices."""

    offsets: Int64s
    indices: Int64s
    values: NDArray[Any]
    width: int


@dataclass(eq=False)
class PaddedNeighbors:
    """DeepGNN's fixed shape: [rows, width]. `counts` says how many entries of a row are real."""

    counts: Int64s
    targets: Int64s
    weights: Floats | None
    types: Int32s | None


@dataclass(eq=False)
class NeighborRows:
    """Row i is entries offsets[i] to offsets[i + 1]. A column that was not asked for is None."""

    offsets: Int64s
    targets: Int64s
    weights: Floats | None
    types: Int32s | None
    created: Int64s | None
    removed: Int64s | None
    positions: Int64s | None  # With the row's node, the edge's id.

    def row(self, index: int) -> Int64s:
        return self.targets[self.offsets[:-1][index] : self.offsets[1:][index]]

    def pad(
        self, width: int, *, target: int = -1, weight: float = 0, type: int = -1
    ) -> PaddedNeighbors:
        counts = np.diff(self.offsets)
        if (longest := counts.max(initial=0)) > width:
            raise ResourceExhaustedError(
                f"a row has {longest} neighbours, more than the width {width}"
            )
        real = np.arange(width) < counts[:, None]

        def padded(column: NDArray[Any], filler: float) -> NDArray[Any]:
            result = np.full(real.shape, filler, column.dtype)
            result[real] = column
            return result

        return PaddedNeighbors(
            counts,
            padded(self.targets, target),
            None if self.weights is None else padded(self.weights, weight),
            None if self.types is None else padded(self.types, type),
        )


@dataclass(eq=False)
class DrawnEdges:
    ids: Int64s  # [count, 2]: the source, and the position in its row.
    targets: Int64s
    types: Int32s


@dataclass(eq=False)
class Walks:
    """Walk i is entries offsets[i] to offsets[i + 1]. It ends early at a node without edges."""

    offsets: Int64s
    nodes: Int64s


@dataclass(eq=False)
class SubGraphResult:
    nodes: Int64s  # Ascending.
    edges: Int32s  # [edges, 2] of positions in `nodes`. The first gathers from the second.
    seed_positions: Int32s


@dataclass(eq=False)
class Block:
    """The edges of one layer: the first `num_rows` nodes gather from the first `num_columns`."""

    num_rows: int
    num_columns: int
    offsets: Int64s
    columns: Int32s
    weights: Floats | None
    types: Int32s | None
    features: list[Floats]  # For each edge feature that was asked for, a row an edge.
    created: Int64s | None
    removed: Int64s | None

    @property
    def num_edges(self) -> int:
        return int(self.offsets[-1])

    def edge_index(self) -> Int64s:
        """As PyG takes edges: [2, num_edges], with messages going from row 0 to row 1."""
        rows = np.repeat(np.arange(len(self.offsets) - 1), np.diff(self.offsets))
        return np.stack([self.columns[: self.num_edges], rows], dtype=np.int64)


@dataclass(eq=False)
class Blocks:
    nodes: Int64s  # The distinct seeds, then the rest as they were reached.
    times: Int64s | None  # With times, a node may appear once for each.
    degrees: Int64s | None
    seed_positions: Int32s  # In `nodes`, and in the last layer's output.
    blocks: list[Block]  # In the order that layers use them: the last one's rows are the seeds.


@dataclass(eq=False)
class Batch(Blocks):
    """Blocks with features and labels.

    With padding, arrays are longer than the counts say: zeros, empty rows, and -1 as a label or an
    edge type.
    """

    num_seeds: int
    num_nodes: int
    input_mask: NDArray[np.bool_]  # True at the seeds.
    features: Floats | SparseRows  # A row for each node.
    # Classes as int64: [seeds], or [seeds, classes] where a node may have several. -1 for none.
    # A label that is stored as floats comes as float32, with NaN for none and for padding.
    labels: NDArray[Any]
