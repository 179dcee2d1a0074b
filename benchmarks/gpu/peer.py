"""PyG's side of `sampled-step`: peer.py ARRAYS DEVICE STEPS.

The graph and its features are on the device, and so is the sampling. That is PyG's best case: its
own NeighborLoader samples on the CPU. Neighbours are drawn with replacement, which is less work.
"""

import json
import sys
import time
from itertools import cycle
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional
from torch_geometric.nn import GATConv

from training.peers import FANOUTS, load

BATCH = 1024
TOGETHER = 10
COMPARED_STEP = 20


class Sampler:
    def __init__(self, offsets: Tensor, targets: Tensor) -> None:
        self.starts, self.degrees, self.targets = offsets[:-1], offsets.diff(), targets
        self.places = torch.empty_like(self.starts)

    def hop(self, nodes: Tensor, fanout: int) -> tuple[Tensor, Tensor]:
        """The nodes with their neighbours after them, and the edges among those."""
        degrees = self.degrees[nodes].unsqueeze(1)
        draws = (torch.rand(len(nodes), fanout, device=nodes.device) * degrees).long()
        rows, slots = (torch.arange(fanout, device=nodes.device) < degrees).nonzero().unbind(1)
        chosen = torch.where(degrees[rows, 0] > fanout, draws[rows, slots], slots)
        neighbors = self.targets[self.starts[nodes[rows]] + chosen]
        self.places[neighbors] = -1
        self.places[nodes] = 0
        nodes = torch.cat([nodes, neighbors[self.places[neighbors] < 0].unique()])
        self.places[nodes] = torch.arange(len(nodes), device=nodes.device)
        return nodes, torch.stack([self.places[neighbors], rows])


def main(folder: str, device: str, steps: str) -> None:
    torch.manual_seed(0)
    offsets, targets, labels, train, features = (
        load(Path(folder), name).to(device)
        for name in ["offsets.i64", "targets.i64", "labels.i64", "train.i64", "features.f32"]
    )
    x = features.view(len(labels), -1)
    sampler = Sampler(offsets, targets)
    first = GATConv(x.shape[1], 32, 4).to(device)
    second = GATConv(128, int(labels.max()) + 1, 1).to(device)
    adam = torch.optim.Adam([*first.parameters(), *second.parameters()], 0.003, fused=True)
    batches = cycle(train[torch.randperm(len(train), device=device)].split(BATCH)[:-1])

    def step() -> Tensor:
        seeds = next(batches)
        near, inner = sampler.hop(seeds, FANOUTS[0])
        nodes, outer = sampler.hop(near, FANOUTS[1])
        h = x[nodes]
        h = functional.elu(first((h, h[: len(near)]), outer))
        loss = functional.cross_entropy(second((h, h[:BATCH]), inner), labels[seeds])
        adam.zero_grad()
        loss.backward()
        adam.step()
        return loss.detach()

    times, losses = [], []
    for _ in range(int(steps) // TOGETHER):
        start = time.perf_counter()
        losses += torch.stack([step() for _ in range(TOGETHER)]).tolist()
        times.append(1000 * (time.perf_counter() - start) / TOGETHER)
    work = {"examples": BATCH, "loss": losses[COMPARED_STEP - 1]}
    print(json.dumps({"ms": times[len(times) // 2 :], "work": work}))


if __name__ == "__main__":
    main(*sys.argv[1:])
