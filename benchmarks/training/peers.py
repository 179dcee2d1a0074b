"""The peers' side of compare.py: peers.py CASE PEER ARRAYS THREADS, in that peer's environment.

Each function imports its own library, since no environment has them all.
"""

import json
import sys
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

Result = dict[str, Any]
Layer = Callable[[Tensor], Tensor]
Sampler = Callable[[Tensor], list[int]]  # From seeds to the number of edges in each hop.
Model = tuple[list[Tensor], Layer]  # Its parameters, and its logits for some seeds.

DROPOUT = 0.6
FANOUTS = [15, 10, 5]


def load(arrays: Path, name: str) -> Tensor:
    return torch.from_numpy(np.fromfile(arrays / name, "<f4" if name.endswith("f32") else "<i8"))


def fastest_adam(parameters: list[Tensor], rate: float, decay: float) -> torch.optim.Adam:
    # Before 2.4, PyTorch has no fused Adam on the CPU.
    fastest = {"fused": True} if torch.__version__ >= "2.4" else {"foreach": True}
    return torch.optim.Adam(parameters, rate, weight_decay=decay, **fastest)


def pyg_layer(edges: Tensor, width: int, heads: int) -> tuple[torch.nn.Module, Layer]:
    from torch_geometric.nn import GATConv

    conv = GATConv(1, width, heads, dropout=DROPOUT, add_self_loops=False)
    conv.lin = torch.nn.Identity()
    return conv, lambda projected: conv(projected, edges)


def dgl_layer(edges: Tensor, width: int, heads: int) -> tuple[torch.nn.Module, Layer]:
    import dgl

    graph = dgl.graph((edges[0], edges[1])).int()
    graph.create_formats_()
    conv = dgl.nn.GATConv(1, width, heads, attn_drop=DROPOUT, allow_zero_in_degree=True)
    conv.fc = torch.nn.Identity()
    return conv, lambda projected: conv(graph, projected).flatten(1)


def project_csr(x: Tensor, values: Tensor, weight: Tensor) -> Tensor:
    return torch.sparse_csr_tensor(x.crow_indices(), x.col_indices(), values, x.shape) @ weight


def project_bag(x: Tensor, values: Tensor, weight: Tensor) -> Tensor:
    starts = x.crow_indices()[:-1]
    return functional.embedding_bag(
        x.col_indices(), weight, starts, mode="sum", per_sample_weights=values
    )


def cora_step(
    arrays: Path,
    every_node: bool,
    make_layer: Callable[[Tensor, int, int], tuple[torch.nn.Module, Layer]],
    project: Callable[[Tensor, Tensor, Tensor], Tensor],
) -> Result:
    """The help that Gannet has: loops added once, only non-zero inputs touched, fused Adam."""
    labels, targets = load(arrays, "labels.i64"), load(arrays, "targets.i64")
    nodes, classes = torch.arange(len(labels)), int(labels.max()) + 1
    x = load(arrays, "features.f32").view(len(nodes), -1).to_sparse_csr()
    rows = nodes.repeat_interleave(load(arrays, "offsets.i64").diff())
    edges = torch.stack([torch.cat([targets, nodes]), torch.cat([rows, nodes])])
    (first, hidden), (second, output) = make_layer(edges, 8, 8), make_layer(edges, classes, 1)
    weights = [
        torch.nn.Parameter(torch.nn.init.xavier_uniform_(torch.empty(shape)))
        for shape in [(x.shape[1], 64), (64, classes)]
    ]
    parameters = [*weights, *first.parameters(), *second.parameters()]
    adam = fastest_adam(parameters, 0.005, 5e-4)

    seeds = nodes if every_node else load(arrays, "train.i64")

    def logits(rate: float) -> Tensor:
        def drop(values: Tensor) -> Tensor:
            return functional.dropout(values, rate)

        # These layers cannot drop projected features after scoring them; before costs the same.
        h = functional.elu(hidden(drop(project(x, drop(x.values()), weights[0]))))
        return output(drop(drop(h) @ weights[1])).index_select(0, seeds)

    times = []
    for _ in range(220):
        start = time.perf_counter()
        adam.zero_grad()
        functional.cross_entropy(logits(DROPOUT), labels[seeds]).backward()
        adam.step()
        times.append(1000 * (time.perf_counter() - start))
    first.eval()
    second.eval()
    accuracy = (logits(0).argmax(1) == labels[seeds]).double().mean().item()
    return {"ms": times[20:], "work": {"seeds": len(seeds), "accuracy": accuracy}}


def pyg_lib_sampler(offsets: Tensor, targets: Tensor) -> Sampler:
    from pyg_lib.sampler import neighbor_sample

    offsets, targets = offsets.int(), targets.int()
    return lambda seeds: neighbor_sample(
        offsets, targets, seeds.int(), FANOUTS, return_edge_id=False
    )[5]


def graphbolt_sampler(offsets: Tensor, targets: Tensor) -> Sampler:
    from dgl import graphbolt

    graph = graphbolt.fused_csc_sampling_graph(offsets.int(), targets.int())

    def sample(seeds: Tensor) -> list[int]:
        nodes, counts = seeds.int(), []
        for fanout in FANOUTS:
            block = graph.sample_neighbors(nodes, torch.tensor([fanout])).sampled_csc
            nodes = graphbolt.unique_and_compact_csc_formats(block, nodes)[0]
            counts.append(len(block.indices))
        return counts

    return sample


def sampling(arrays: Path, make_sampler: Callable[[Tensor, Tensor], Sampler]) -> Result:
    """Times are for a million sampled edges, renumbering included."""
    offsets = load(arrays, "offsets.i64")
    sample = make_sampler(offsets, load(arrays, "targets.i64"))
    times, first_hops = [], []
    for seeds in torch.randperm(len(offsets) - 1).split(1024)[:25]:
        start = time.perf_counter()
        counts = sample(seeds)
        times.append(1e9 * (time.perf_counter() - start) / sum(counts))
        first_hops.append(counts[0])
    return {"ms": times[5:], "work": {"first_hop_edges": sum(first_hops) / len(first_hops)}}


def pyg_minibatches(offsets: Tensor, targets: Tensor, x: Tensor, classes: int) -> Model:
    """Each layer sees only the rows and edges that it needs."""
    from pyg_lib.sampler import neighbor_sample
    from torch_geometric.nn import GATConv

    first, second = GATConv(x.shape[1], 32, 4), GATConv(128, classes, 1)
    gather = gatherer(x)
    offsets, targets = offsets.int(), targets.int()

    def logits(seeds: Tensor) -> Tensor:
        rows, columns, nodes, _, node_counts, edge_counts = neighbor_sample(
            offsets, targets, seeds.int(), FANOUTS[:2], return_edge_id=False
        )
        edges = torch.stack([columns, rows]).long()
        h = gather(nodes)
        h = functional.elu(first((h, h[: node_counts[0] + node_counts[1]]), edges))
        return second((h, h[: len(seeds)]), edges[:, : edge_counts[0]])

    return [*first.parameters(), *second.parameters()], logits


def dgl_minibatches(offsets: Tensor, targets: Tensor, x: Tensor, classes: int) -> Model:
    """GraphBolt's samples as blocks. It is spared the self loops."""
    import dgl
    from dgl import graphbolt

    graph = graphbolt.fused_csc_sampling_graph(offsets.int(), targets.int())
    first = dgl.nn.GATConv(x.shape[1], 32, 4, allow_zero_in_degree=True)
    second = dgl.nn.GATConv(128, classes, 1, allow_zero_in_degree=True)
    gather = gatherer(x)

    def logits(seeds: Tensor) -> Tensor:
        nodes, blocks = seeds.int(), []
        for fanout in FANOUTS[:2]:
            rows = len(nodes)
            sample = graph.sample_neighbors(nodes, torch.tensor([fanout])).sampled_csc
            nodes, csc = graphbolt.unique_and_compact_csc_formats(sample, nodes)
            arrays = (csc.indptr, csc.indices, torch.arange(len(csc.indices), dtype=torch.int32))
            blocks.append(dgl.create_block(("csc", arrays), len(nodes), rows))
        h = functional.elu(first(blocks[1], gather(nodes)).flatten(1))
        return second(blocks[0], h).flatten(1)

    return [*first.parameters(), *second.parameters()], logits


def gatherer(x: Tensor) -> Layer:
    """Into one buffer, as Gannet does."""
    buffer = torch.empty(1024 * 16 * 11, x.shape[1])
    return lambda nodes: torch.index_select(x, 0, nodes, out=buffer[: len(nodes)])


def minibatch_step(arrays: Path, make: Callable[[Tensor, Tensor, Tensor, int], Model]) -> Result:
    labels, train = load(arrays, "labels.i64"), load(arrays, "train.i64")
    x = load(arrays, "features.f32").view(len(labels), -1)
    offsets, targets = load(arrays, "offsets.i64"), load(arrays, "targets.i64")
    parameters, logits = make(offsets, targets, x, int(labels.max()) + 1)
    adam = fastest_adam(parameters, 0.003, 0)
    times, losses = [], []
    for seeds in train[torch.randperm(len(train))].split(1024)[:20]:
        start = time.perf_counter()
        adam.zero_grad()
        loss = functional.cross_entropy(logits(seeds), labels[seeds])
        loss.backward()
        adam.step()
        times.append(1000 * (time.perf_counter() - start))
        losses.append(loss.item())
    return {"ms": times[5:], "work": {"examples": 1024, "loss": losses[-1]}}


MINIBATCHES = {"pyg": pyg_minibatches, "dgl": dgl_minibatches}
MODELS = {
    "pyg-csr": (pyg_layer, project_csr),
    "pyg-bag": (pyg_layer, project_bag),
    "dgl-bag": (dgl_layer, project_bag),
}
SAMPLERS = {"pyg-lib": pyg_lib_sampler, "graphbolt": graphbolt_sampler}


def main(case: str, peer: str, arrays: str, threads: str) -> None:
    warnings.simplefilter("ignore")
    torch.manual_seed(0)
    torch.set_num_threads(int(threads))
    if case == "sampling":
        result = sampling(Path(arrays), SAMPLERS[peer])
    elif case == "minibatch-step":
        result = minibatch_step(Path(arrays), MINIBATCHES[peer])
    else:
        result = cora_step(Path(arrays), case == "cora-full-step", *MODELS[peer])
    print(json.dumps(result))


if __name__ == "__main__":
    main(*sys.argv[1:])
