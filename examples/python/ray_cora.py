"""DeepGNN's Ray walk-through, on Gannet.

Ray Data maps batches of seeds through GATQuery against a graph server, and Ray Train trains a PyG
GAT on two workers. As in the walk-through, every label is used, so the result is the accuracy on
the training nodes.

    pip install dist/gannet_graph-*.whl 'ray[data,train]' torch torch_geometric
"""

import os

# Ray reads these when it is imported. The second keeps a local Ray on loopback.
os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"

import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import ray
import ray.train.torch
import torch
from numpy.typing import NDArray
from torch.nn.functional import cross_entropy, elu
from torch_geometric.nn import GATConv

import gannet

WORKERS = 2
EPOCHS = 100
Arrays = dict[str, NDArray[Any]]


class Gat(torch.nn.Module):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        # A subgraph comes with its self loops.
        self.first = GATConv(1433, 8, heads=8, add_self_loops=False)
        self.second = GATConv(64, 7, add_self_loops=False)

    def forward(self, batch: dict[str, torch.Tensor]) -> torch.Tensor:
        hidden = elu(self.first(batch["features"], batch["edges"]))
        return self.second(hidden, batch["edges"])[batch["seeds"]]


def as_row(seeds: Arrays, query: gannet.GATQuery) -> Arrays:
    """Runs in a Ray task. A batch's arrays differ in length, so together they are one row."""
    batch = query(seeds["data"])
    return {
        "features": np.asarray(batch.features)[None],
        "edges": batch.blocks[0].edge_index()[None],
        "seeds": batch.seed_positions[None],
        "labels": batch.labels[None],
    }


def as_tensors(row: Arrays) -> dict[str, torch.Tensor]:
    return {name: torch.tensor(array) for name, array in row.items()}


def train() -> None:
    """Runs in each of Ray Train's workers."""
    torch.manual_seed(0)
    model = Gat()
    parallel = ray.train.torch.prepare_model(model)
    adam = torch.optim.Adam(model.parameters(), lr=0.005, weight_decay=5e-4)
    # Whole neighbourhoods are the same in every epoch, so they are fetched once.
    batches = [as_tensors(row) for row in ray.train.get_dataset_shard("train").iter_rows()]
    for _ in range(EPOCHS):
        for batch in batches:
            adam.zero_grad()
            # Gannet marks a missing label, and padding, with -1.
            cross_entropy(parallel(batch), batch["labels"], ignore_index=-1).backward()
            adam.step()
    with tempfile.TemporaryDirectory() as folder:
        torch.save(model.state_dict(), Path(folder, "gat.pt"))
        first = ray.train.get_context().get_world_rank() == 0
        checkpoint = ray.train.Checkpoint.from_directory(folder) if first else None
        ray.train.report({"epochs": EPOCHS}, checkpoint=checkpoint)


def main() -> None:
    # The workers reserve a CPU each, and Ray Data needs some more.
    ray.init(address="local", num_cpus=WORKERS + 2, include_dashboard=False)
    with gannet.Server(gannet.fetch_dataset("cora")) as server:
        graph = gannet.Graph.connect(server.address)
        # The query is pickled as the server's address, and each task connects by itself.
        query = gannet.GATQuery(graph, hops=2, shape="subgraph", pad=False)

        def batches(count: int) -> ray.data.Dataset:
            seeds = ray.data.from_numpy(np.array_split(graph.nodes(), count))
            return seeds.map_batches(as_row, fn_args=[query], batch_size=None)

        result = ray.train.torch.TorchTrainer(
            train,
            datasets={"train": batches(WORKERS)},
            scaling_config=ray.train.ScalingConfig(num_workers=WORKERS),
            run_config=ray.train.RunConfig(storage_path=os.path.abspath("runs")),
        ).fit()

        model = Gat().eval()
        with result.checkpoint.as_directory() as folder:
            model.load_state_dict(torch.load(Path(folder, "gat.pt")))
        everything = as_tensors(batches(1).take(1)[0])
    ray.shutdown()

    with torch.no_grad():
        logits = model(everything)
    print(f"train loss {cross_entropy(logits, everything['labels'], ignore_index=-1):.4f}")
    print(f"train accuracy {(logits.argmax(1) == everything['labels']).float().mean():.4f}")


if __name__ == "__main__":
    main()
