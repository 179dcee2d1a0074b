"""Batches as tensors, in a DataLoader that Lightning takes as it is. It needs torch."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor, distributed
from torch.utils.data import DataLoader, DistributedSampler

from gannet._batches import GATQuery
from gannet._errors import require
from gannet._inputs import integers
from gannet._types import Batch, RandomKey, SparseRows

IGNORE_INDEX = -100  # The label that PyTorch's losses leave out.


class TensorBlock(NamedTuple):
    """One layer's edges, as PyG takes them: layer((x, x[:num_targets]), edge_index)."""

    edge_index: Tensor
    num_targets: int  # With their padding, like the next layer's sources.
    edge_attr: Tensor | None
    edge_weight: Tensor | None
    edge_type: Tensor | None


class TensorBatch(NamedTuple):
    x: Tensor  # A row for each node. Sparse rows become a CSR tensor.
    blocks: list[TensorBlock]
    seed_positions: Tensor  # In the last layer's output.
    y: Tensor  # For each seed. A missing class, and padding, is IGNORE_INDEX.
    labelled: Tensor  # For each seed, whether it has a label.
    nodes: Tensor  # Their ids.
    num_seeds: int  # Without the padding.


def to_tensors(batch: Batch) -> TensorBatch:
    """For a DataLoader's `collate_fn`. The features are not copied."""
    blocks = []
    for block in batch.blocks:
        columns = [block.features[0] if block.features else None, block.weights, block.types]
        real = [None if c is None else torch.from_numpy(c[: block.num_edges]) for c in columns]
        edges = torch.from_numpy(block.edge_index())
        blocks.append(TensorBlock(edges, len(block.offsets) - 1, *real))

    y = torch.from_numpy(batch.labels)
    labelled = y.isfinite() if y.is_floating_point() else y >= 0
    if y.dim() == 2:
        labelled = labelled.any(1)
    elif not y.is_floating_point():
        y = y.masked_fill(~labelled, IGNORE_INDEX)
    positions, nodes = torch.from_numpy(batch.seed_positions).long(), torch.from_numpy(batch.nodes)
    return TensorBatch(_features(batch), blocks, positions, y, labelled, nodes, batch.num_seeds)


def _features(batch: Batch) -> Tensor:
    rows = batch.features
    if not isinstance(rows, SparseRows):
        return torch.from_numpy(rows)
    stored = rows.offsets[-1]
    parts = map(torch.from_numpy, [rows.offsets, rows.indices[:stored], rows.values[:stored]])
    return torch.sparse_csr_tensor(*parts, (len(batch.nodes), rows.width))


class _Shares(DistributedSampler):  # type: ignore[misc]
    """Yields this process's seeds of each step, with the step's key.

    It is a DistributedSampler so that Lightning sets its epoch and does not replace it. Unlike
    one, it repeats no seed, and asks for its rank only when an epoch starts.
    """

    def __init__(self, nodes: ArrayLike, batch_size: int, shuffle: bool, seed: int) -> None:
        self.nodes = integers("nodes", nodes)
        self.batch_size, self.shuffle, self.seed, self.epoch = batch_size, shuffle, seed, 0

    @staticmethod
    def _place() -> tuple[int, int]:
        joined = distributed.is_available() and distributed.is_initialized()
        return (distributed.get_rank(), distributed.get_world_size()) if joined else (0, 1)

    def __len__(self) -> int:
        processes = self._place()[1]
        enough = min(self.batch_size, len(self.nodes)) >= processes
        require(enough, f"a batch needs a seed for each of the {processes} processes")
        whole, left = divmod(len(self.nodes), self.batch_size)
        # Too few to give each process one join the step before.
        return whole + (left >= processes)

    def __iter__(self) -> Iterator[tuple[ArrayLike, RandomKey]]:
        (rank, processes), steps, epoch = self._place(), len(self), self.epoch
        self.epoch += 1
        nodes = self.nodes
        if self.shuffle:
            nodes = np.random.default_rng([self.seed, epoch]).permutation(nodes)
        for step, seeds in enumerate(np.split(nodes, np.arange(1, steps) * self.batch_size)):
            key = RandomKey(self.seed, epoch * steps + step + 1 if self.shuffle else 0)
            yield np.array_split(seeds, processes)[rank], key


class _Batches:
    def __init__(self, query: GATQuery) -> None:
        self.query = query

    def __getitem__(self, share: tuple[ArrayLike, RandomKey]) -> Batch:
        return self.query(*share)


def node_loader(
    query: GATQuery,
    nodes: ArrayLike,
    batch_size: int,
    *,
    shuffle: bool = False,
    seed: int = 0,
    **options: Any,
) -> DataLoader:
    """A TensorBatch for each step. `batch_size` counts the seeds of all processes together.

    With `shuffle`, each epoch has its own order and samples. `options` go to the DataLoader.
    """
    require(batch_size > 0, f"batch_size must be positive, not {batch_size}")
    if options.get("num_workers", 0) > 0:
        options.setdefault("multiprocessing_context", "spawn")  # gRPC does not survive a fork.
    shares = _Shares(nodes, batch_size, shuffle, seed)
    return DataLoader(
        _Batches(query), batch_size=None, sampler=shares, collate_fn=to_tensors, **options
    )
