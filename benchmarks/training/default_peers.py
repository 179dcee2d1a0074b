"""The peers' side of the steps of `auto`'s models: default_peers.py CASE PEER ARRAYS THREADS.

ARRAYS has model.json, which gives the shape that Gannet chose for the graph.
"""

import json
import math
import sys
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from kernels.peers import PEERS, Attention
from training.peers import fastest_adam, load

Result = dict[str, Any]
COMPARED_STEP = 20


def perceptron(inputs: int, width: int, dropout: float) -> nn.Module:
    return nn.Sequential(
        nn.Linear(inputs, width), nn.ReLU(), nn.Dropout(dropout), nn.Linear(width, width)
    )


class Block(nn.Module):  # type: ignore[misc]
    """A block of Gannet's ResidualGnn, around the peer's attention."""

    def __init__(self, model: Result, attention: Attention, excess_degrees: Tensor) -> None:
        super().__init__()
        heads, width = model["heads"], model["width"]
        self.attention, self.excess_degrees = attention, excess_degrees
        self.project = nn.Linear(width, width, bias=False)
        self.probes = nn.Parameter(torch.randn(2, heads, width // heads) / math.sqrt(width))
        self.bias = nn.Parameter(torch.zeros(heads, width // heads))
        self.powers = nn.Parameter(torch.arange(heads) % 2 / 2)
        self.mix = perceptron(2 * width, width, model["dropout"])

    def forward(self, x: Tensor) -> Tensor:
        rows = len(self.excess_degrees)
        normalized = functional.layer_norm(x, x.shape[1:])
        values = self.project(normalized).view(len(x), *self.bias.shape)
        own, other = (values[:rows] * self.probes[0]).sum(2), (values * self.probes[1]).sum(2)
        scales = torch.outer(self.excess_degrees, self.powers).exp().unsqueeze(2)
        gathered = (self.attention(own, other, values) + self.bias) * scales
        return x[:rows] + self.mix(torch.cat([normalized[:rows], gathered.flatten(1)], 1))


def timed_steps(loss_of: Callable[[], Tensor], adam: torch.optim.Adam) -> tuple[list[float], float]:
    """The times of the later half of the steps, and the last loss."""
    times = []
    for _ in range(COMPARED_STEP):
        start = time.perf_counter()
        loss = loss_of()
        loss.backward()
        adam.step()
        adam.zero_grad()
        times.append(1000 * (time.perf_counter() - start))
    return times[COMPARED_STEP // 2 :], loss.item()


def deep_step(peer: str, arrays: Path, model: Result) -> Result:
    """On Gannet's own batch: encoded inputs, and for each layer only the rows that it needs."""
    degrees, labels = load(arrays, "degrees.i64"), load(arrays, "labels.i64")
    x = load(arrays, "inputs.f32").view(len(degrees), -1)
    excess = degrees.log1p() - math.log1p(model["typical_degree"])
    layers = [perceptron(x.shape[1], model["width"], model["dropout"])]
    for layer in range(model["layers"]):
        offsets = load(arrays, f"offsets-{layer}.i64")
        rows, columns = (
            torch.repeat_interleave(offsets.diff()),
            load(arrays, f"columns-{layer}.i64"),
        )
        attention = PEERS[peer.removesuffix("-compiled")](offsets, rows, columns)
        layers.append(Block(model, attention, excess[: len(offsets) - 1]))
    layers.append(nn.LayerNorm(model["width"], elementwise_affine=False))
    network = nn.Sequential(*layers, nn.Linear(model["width"], model["outputs"]))
    parameters = list(network.parameters())
    if peer.endswith("-compiled"):
        network = torch.compile(network)
    adam = fastest_adam(parameters, model["learning_rate"], 0)
    ms, loss = timed_steps(lambda: functional.cross_entropy(network(x), labels), adam)
    weights = sum(parameter.numel() for parameter in parameters)
    return {"ms": ms, "work": {"examples": len(labels), "weights": weights, "loss": loss}}


def link_step(arrays: Path, model: Result) -> Result:
    """Gannet's EdgeModel on pyg-lib's samples.

    It is spared the common neighbours, hiding the step's own edges, and finding false negatives.
    """
    from pyg_lib.sampler import neighbor_sample
    from torch_geometric.typing import SparseTensor

    offsets, targets = load(arrays, "offsets.i64"), load(arrays, "targets.i64")
    count, sources = len(offsets) - 1, torch.repeat_interleave(offsets.diff())
    x = load(arrays, "features.f32").view(count, -1)
    roots = offsets.diff().clamp_min(1).sqrt()
    project = nn.Linear(x.shape[1], model["dimensions"], bias=False)
    bias = nn.Linear(x.shape[1], 1, bias=False)
    nn.init.zeros_(bias.weight)
    links = model["batch_size"]
    adam = fastest_adam([project.weight, bias.weight], model["learning_rate"], 0)

    def dropped(h: Tensor) -> Tensor:
        """With a byte for each draw, which is several times as fast as PyTorch's dropout."""
        draws = torch.empty((h.numel() + 7) // 8, dtype=torch.int64).random_(-(2**63), None)
        kept = draws.view(torch.uint8)[: h.numel()].view_as(h) >= 256 * model["dropout"]
        return h.mul_(kept)

    def vectors(seeds: Tensor) -> tuple[Tensor, Tensor]:
        """Like Gannet, it sums the inputs over the hops, and projects only the seeds' sums."""
        rows, columns, nodes, _, node_counts, edge_counts = neighbor_sample(
            offsets, targets, seeds, model["fanouts"], return_edge_id=False
        )
        h, scales = dropped(x.index_select(0, nodes)), roots[nodes]
        total = own = h[: len(seeds)]
        for hop in range(len(edge_counts), 0, -1):
            near, edges = sum(node_counts[:hop]), sum(edge_counts[:hop])
            starts, ends = rows[:edges], columns[:edges]
            weights = scales[starts] / scales[ends]
            matrix = SparseTensor(starts, None, ends, weights, (near, len(h)), is_sorted=True)
            h = matrix.matmul(h, "mean")
            total = total + h[: len(seeds)]
        return functional.normalize(project(total)), bias(own)[:, 0] / (1 - model["dropout"])

    def loss_of() -> Tensor:
        edges = torch.randint(len(targets), (links,))
        negatives = torch.randint(count, (model["negatives"],))
        seeds, places = torch.cat([sources[edges], targets[edges], negatives]).unique(
            return_inverse=True
        )
        (starts, ends, others), (of_starts, of_ends, of_others) = (
            part.index_select(0, places).split([links, links, len(negatives)])
            for part in vectors(seeds)
        )
        starts = starts / model["temperature"]
        own = (starts * ends).sum(1) + of_ends
        scores = torch.cat([own.unsqueeze(1), torch.addmm(of_others, starts, others.T)], 1)
        odds = functional.softplus(-own - of_starts) + functional.softplus(scores[:, 1] + of_starts)
        return functional.cross_entropy(scores, torch.zeros(links).long()) + odds.mean()

    ms, loss = timed_steps(loss_of, adam)
    return {"ms": ms, "work": {"examples": links, "loss": loss}}


def main(case: str, peer: str, arrays: str, threads: str) -> None:
    warnings.simplefilter("ignore")
    torch.manual_seed(0)
    torch.set_num_threads(int(threads))
    model = json.loads(Path(arrays, "model.json").read_text())
    step = partial(deep_step, peer) if case == "deep-step" else link_step
    print(json.dumps(step(Path(arrays), model)))


if __name__ == "__main__":
    main(*sys.argv[1:])
