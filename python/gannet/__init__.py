"""Gannet for Python: its commands, stored graphs, servers, and batches as NumPy arrays.

gannet.nn has layers for PyTorch, and gannet.loader a DataLoader.
"""

from gannet import _beside_ray, _core  # noqa: F401
from gannet._batches import GATQuery, sample_blocks, sub_graph
from gannet._commands import Run, import_tables, predict, train
from gannet._errors import (
    AlreadyExistsError,
    DataLossError,
    Error,
    FailedPreconditionError,
    InternalError,
    InvalidArgumentError,
    NotFoundError,
    ResourceExhaustedError,
    UnauthenticatedError,
    UnavailableError,
)
from gannet._graph import Graph, fetch_dataset, verify_graph
from gannet._server import Server
from gannet._types import (
    ALL_NEIGHBORS,
    Batch,
    Block,
    Blocks,
    CacheStats,
    Capacity,
    ColumnInfo,
    DrawnEdges,
    EdgeEnds,
    FeatureInfo,
    GraphInfo,
    NeighborRows,
    PaddedNeighbors,
    PageRankOptions,
    RandomKey,
    SparseRows,
    SubGraphResult,
    Walks,
)
from gannet._write import write_graph

__version__ = _core.version

__all__ = [
    "ALL_NEIGHBORS",
    "AlreadyExistsError",
    "Batch",
    "Block",
    "Blocks",
    "CacheStats",
    "Capacity",
    "ColumnInfo",
    "DataLossError",
    "DrawnEdges",
    "EdgeEnds",
    "Error",
    "FailedPreconditionError",
    "FeatureInfo",
    "GATQuery",
    "Graph",
    "GraphInfo",
    "InternalError",
    "InvalidArgumentError",
    "NeighborRows",
    "NotFoundError",
    "PaddedNeighbors",
    "PageRankOptions",
    "RandomKey",
    "ResourceExhaustedError",
    "Run",
    "Server",
    "SparseRows",
    "SubGraphResult",
    "UnauthenticatedError",
    "UnavailableError",
    "Walks",
    "fetch_dataset",
    "import_tables",
    "predict",
    "sample_blocks",
    "sub_graph",
    "train",
    "verify_graph",
    "write_graph",
]
