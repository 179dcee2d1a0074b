import numpy as np
import pytest
import torch
from torch.nn.functional import cross_entropy
from torch.utils._pytree import tree_leaves
from torch.utils.data._utils.pin_memory import pin_memory

import gannet
import gannet.loader
from gannet.loader import node_loader
from gannet.nn import GATConv, GATv2Conv, SAGEConv

NODES = np.arange(41)


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    """Every third node has no label."""
    dice = np.random.default_rng(0)
    return gannet.write_graph(
        tmp_path_factory.mktemp("loader") / "graph",
        *dice.integers(41, size=(2, 300)),
        nodes=NODES,
        node_features={"features": dice.normal(size=(41, 4)).astype("float32")},
        labels=np.where(NODES % 3 == 0, -1, NODES % 2),
        classes=["even", "odd"],
    )


def seeds_of(batch):
    return batch.nodes[batch.seed_positions[: batch.num_seeds]].tolist()


@pytest.mark.parametrize("processes", [1, 2, 3])
def test_the_processes_share_each_step_and_see_each_seed_once(graph, monkeypatch, processes):
    def epochs(rank, size):
        monkeypatch.setattr(gannet.loader._Shares, "_place", lambda _: (rank, size))
        loader = node_loader(gannet.GATQuery(graph, fanouts=[2]), NODES, 8, shuffle=True)
        found = [[seeds_of(batch) for batch in loader] for _ in range(2)]
        assert len(found[0]) == len(loader) and all(found[0])
        return found

    alone, shares = epochs(0, 1), [epochs(rank, processes) for rank in range(processes)]
    assert alone[0] != alone[1]
    for epoch in range(2):
        steps = zip(*(share[epoch] for share in shares), strict=True)
        together = [seed for step in steps for part in step for seed in part]
        assert together == [seed for step in alone[epoch] for seed in step]
        assert sorted(together) == NODES.tolist()


@pytest.mark.parametrize("kind", [GATConv, GATv2Conv, SAGEConv])
def test_padding_and_seeds_without_labels_change_no_loss_and_no_gradient(graph, kind):
    layers = torch.nn.ModuleList([kind(4, 3), kind(3, 2)])

    def step(nodes, **options):
        (batch,) = node_loader(gannet.GATQuery(graph, hops=2, **options), nodes, 100)
        x = batch.x
        for layer, block in zip(layers, batch.blocks, strict=True):
            x = layer((x, x[: block.num_targets]), block.edge_index)
        assert batch.labelled.sum() == 6
        loss = cross_entropy(x[batch.seed_positions], batch.y)
        return loss, torch.autograd.grad(loss, list(layers.parameters()))

    padded = step(NODES[:9], capacity=gannet.Capacity(seeds=16, nodes=64, edges=512))
    torch.testing.assert_close(padded, step([1, 2, 4, 5, 7, 8], pad=False))


def test_pinning_reaches_every_array_that_a_worker_made(graph, monkeypatch):
    query = gannet.GATQuery(graph, fanouts=[2, 2], edge_columns=["weights", "types"])
    (batch,) = node_loader(query, NODES, 100, num_workers=1)
    # Real pinning needs a GPU.
    monkeypatch.setattr(torch.Tensor, "pin_memory", lambda *_: "pinned")
    leaves = tree_leaves(pin_memory(batch))
    assert leaves.count("pinned") == 11
    assert all(leaf is None or isinstance(leaf, str | int) for leaf in leaves)


def test_sparse_features_come_as_a_sparse_tensor(graph):
    dense, sparse = (
        next(iter(node_loader(gannet.GATQuery(graph, feature_form=form), NODES, 5))).x
        for form in ["dense", "sparse"]
    )
    assert sparse.layout == torch.sparse_csr and sparse.to_dense().equal(dense)
