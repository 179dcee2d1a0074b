"""The peers' side of the attention cases: peers.py PEER ARRAYS HEADS WIDTH DEVICE THREADS.

Each function imports its own library, since no environment has them all.
"""

import json
import math
import sys
import time
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

# From the rows' scores, the columns' scores and the values to the output.
Attention = Callable[[Tensor, Tensor, Tensor], Tensor]


def shape_of(offsets: Tensor, columns: Tensor) -> tuple[int, int]:
    """The rows are also the first of the columns."""
    return len(offsets) - 1, max(len(offsets) - 1, int(columns.max()) + 1)


def pyg_weights(
    offsets: Tensor, rows: Tensor, columns: Tensor, own: Tensor, other: Tensor
) -> Tensor:
    from torch_geometric.utils import softmax

    scores = functional.leaky_relu(own.index_select(0, rows) + other.index_select(0, columns), 0.2)
    # Offsets lead to a fused softmax, which pyg-lib has only for the CPU.
    if scores.is_cpu:
        return softmax(scores, ptr=offsets)
    return softmax(scores, rows, num_nodes=len(own))


def pyg(offsets: Tensor, rows: Tensor, columns: Tensor) -> Attention:
    """GATConv's own steps."""
    from torch_geometric.utils import scatter

    def attention(own: Tensor, other: Tensor, values: Tensor) -> Tensor:
        weights = pyg_weights(offsets, rows, columns, own, other)
        return scatter(weights.unsqueeze(-1) * values.index_select(0, columns), rows, 0, len(own))

    return attention


def pyg_sparse(offsets: Tensor, rows: Tensor, columns: Tensor) -> Attention:
    """A sparse product for each head, which stores no message."""
    from torch_geometric.typing import SparseTensor

    shape = shape_of(offsets, columns)
    graph = SparseTensor(rows, offsets, columns, sparse_sizes=shape, is_sorted=True)
    graph.fill_cache_()

    def attention(own: Tensor, other: Tensor, values: Tensor) -> Tensor:
        weights = pyg_weights(offsets, rows, columns, own, other)
        # The fused softmax needs a contiguous gradient, which this makes.
        weights = weights.flatten().view_as(weights)
        heads = zip(weights.T.contiguous(), values.transpose(0, 1).contiguous(), strict=True)
        return torch.stack([graph.set_value(w, layout="csr") @ v for w, v in heads], dim=1)

    return attention


def dgl(offsets: Tensor, rows: Tensor, columns: Tensor) -> Attention:
    import dgl
    from dgl import ops

    graph = dgl.create_block((columns, rows), *reversed(shape_of(offsets, columns))).int()
    graph.create_formats_()

    def attention(own: Tensor, other: Tensor, values: Tensor) -> Tensor:
        scores = functional.leaky_relu(ops.u_add_v(graph, other, own), 0.2)
        return ops.u_mul_e_sum(graph, values, ops.edge_softmax(graph, scores).unsqueeze(-1))

    return attention


PEERS = {"pyg": pyg, "pyg-sparse": pyg_sparse, "dgl": dgl}


def main(peer: str, arrays: str, heads: str, width: str, device: str, threads: str) -> None:
    warnings.simplefilter("ignore")
    torch.set_num_threads(int(threads))

    def load(name: str) -> Tensor:
        return torch.from_numpy(np.fromfile(Path(arrays) / name, "<i8")).to(device)

    def wave(shape: tuple[int, ...], step: float) -> Tensor:
        places = torch.arange(math.prod(shape), dtype=torch.float64)
        return (places * step).sin().float().view(shape).to(device)

    offsets = load("offsets.i64")
    shape = (len(offsets) - 1, int(heads), int(width))
    attention = PEERS[peer](offsets, torch.repeat_interleave(offsets.diff()), load("targets.i64"))
    inputs = [wave(shape[:2], 0.7), wave(shape[:2], 1.3), wave(shape, 2.1)]
    inputs = [tensor.requires_grad_() for tensor in inputs]
    grad = wave(shape, 2.9)

    rounds, runs = (3, 1) if device == "cpu" else (8, 10)
    times = []
    for _ in range(rounds):
        start = time.perf_counter()
        for _ in range(runs):
            output = attention(*inputs)
            results = [*torch.autograd.grad(output, inputs, grad), output]
        output.view(-1)[0].item()
        times.append(1000 * (time.perf_counter() - start) / runs)
    names = ["row_scores_grad", "column_scores_grad", "values_grad", "output"]
    work = {name: one.double().norm().item() for name, one in zip(names, results, strict=True)}
    print(json.dumps({"ms": times[1:], "work": work}))


if __name__ == "__main__":
    main(*sys.argv[1:])
