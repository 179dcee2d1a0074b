"""A PyG script that trains a GAT on a whole graph: script.py MODULE ARRAYS THREADS [compiled].

MODULE is the one that GATConv is imported from.
"""

import importlib
import json
import sys
import time
from pathlib import Path

import numpy as np
import torch
from torch.nn.functional import cross_entropy, elu


def main(module: str, arrays: str, threads: str, compiled: str = "") -> None:
    def load(name: str) -> torch.Tensor:
        kind = "<f4" if name.endswith("f32") else "<i8"
        return torch.from_numpy(np.fromfile(Path(arrays, name), kind))

    torch.manual_seed(0)
    torch.set_num_threads(int(threads))
    labels, train = load("labels.i64"), load("train.i64")
    x = load("features.f32").view(len(labels), -1)
    rows = torch.arange(len(labels)).repeat_interleave(load("offsets.i64").diff())
    edges = torch.stack([load("targets.i64"), rows])

    conv = importlib.import_module(module).GATConv
    first, second = conv(x.shape[1], 8, heads=8), conv(64, int(labels.max()) + 1)
    adam = torch.optim.Adam([*first.parameters(), *second.parameters()], 0.01, fused=True)

    def model(x: torch.Tensor, edges: torch.Tensor) -> torch.Tensor:
        return second(elu(first(x, edges)), edges)

    forward = torch.compile(model) if compiled else model
    times = []
    for _ in range(12):
        start = time.perf_counter()
        adam.zero_grad()
        loss = cross_entropy(forward(x, edges)[train], labels[train])
        loss.backward()
        adam.step()
        times.append(1000 * (time.perf_counter() - start))
    print(json.dumps({"ms": times[6:], "work": {"loss": loss.item()}}))


if __name__ == "__main__":
    main(*sys.argv[1:])
