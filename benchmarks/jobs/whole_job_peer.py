"""PyG's whole job: whole_job_peer.py TABLES OUTPUT EPOCHS THREADS.

It trains the model of the recipe `large`, keeps the epoch that is best on the validation nodes, and
writes every node's class and probabilities. Arrow reads and writes the files.
"""

import sys
import warnings
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute
import pyarrow.csv
import torch
from pyg_lib.sampler import neighbor_sample
from torch import Tensor, nn
from torch.nn import functional
from torch_geometric.nn import GATConv
from torch_geometric.typing import SparseTensor

from kernels.peers import pyg_sparse
from training.peers import FANOUTS, fastest_adam, gatherer

BATCH = 1024


class Gat(nn.Module):  # type: ignore[misc]
    def __init__(self, inputs: int, classes: int) -> None:
        super().__init__()
        self.first = GATConv(inputs, 32, 4, residual=True)
        self.second = GATConv(128, classes, 1, residual=True)

    def forward(self, x: Tensor, edges: Tensor, nodes: list[int], counts: list[int]) -> Tensor:
        """On a sample. Each layer sees only the rows and edges that it needs."""
        h = functional.elu(self.first((x, x[: nodes[0] + nodes[1]]), edges))
        return self.second((h, h[: nodes[0]]), edges[:, : counts[0]])

    @torch.no_grad()  # type: ignore[misc]
    def of_all_nodes(self, x: Tensor, graph: SparseTensor) -> Tensor:
        """With a sparse product for each head, which is quicker than GATConv's own steps."""
        attention = pyg_sparse(graph.storage.rowptr(), graph.storage.row(), graph.storage.col())

        def layer(conv: GATConv, h: Tensor) -> Tensor:
            values = conv.lin(h).view(len(h), conv.heads, -1)
            own, other = ((values * probe).sum(2) for probe in [conv.att_dst, conv.att_src])
            return attention(own, other, values).flatten(1) + conv.res(h) + conv.bias

        return layer(self.second, functional.elu_(layer(self.first, x)))


def main(tables: str, output: str, epochs: str, threads: str) -> None:
    warnings.simplefilter("ignore")
    torch.manual_seed(0)
    torch.set_num_threads(int(threads))
    nodes, edges = (pyarrow.csv.read_csv(Path(tables, f"{n}.csv")) for n in ["nodes", "edges"])
    columns = nodes.drop_columns(["id", "label", "split"]).columns
    x = torch.from_numpy(np.array([c.to_numpy() for c in columns], np.float32)).T.contiguous()
    labels = torch.tensor(nodes["label"].to_numpy())
    train, val = (
        torch.tensor(pyarrow.compute.equal(nodes["split"], name).to_numpy()).nonzero()[:, 0]
        for name in ["train", "val"]
    )
    sources, targets = (torch.tensor(column.to_numpy()) for column in edges.columns)
    graph = SparseTensor(sources, col=targets, sparse_sizes=(len(x), len(x)))
    offsets, neighbors, _ = graph.csr()
    looped = graph.set_diag()

    model, gather = Gat(x.shape[1], int(labels.max()) + 1), gatherer(x)
    adam = fastest_adam(list(model.parameters()), 0.003, 0)
    by_accuracy = {}
    for _ in range(int(epochs)):
        for seeds in train[torch.randperm(len(train))].split(BATCH):
            rows, cols, ids, _, *counts = neighbor_sample(
                offsets, neighbors, seeds, FANOUTS[:2], return_edge_id=False
            )
            adam.zero_grad()
            logits = model(gather(ids), torch.stack([cols, rows]), *counts)
            functional.cross_entropy(logits, labels[seeds]).backward()
            adam.step()
        logits = model.of_all_nodes(x, looped)
        by_accuracy[int((logits[val].argmax(1) == labels[val]).sum())] = logits

    shares = by_accuracy[max(by_accuracy)].softmax(1)
    answers = {"id": nodes["id"], "class": shares.argmax(1).numpy()}
    answers |= {f"p_{number}": column.numpy() for number, column in enumerate(shares.T)}
    pyarrow.csv.write_csv(pa.table(answers), output)


if __name__ == "__main__":
    main(*sys.argv[1:])
