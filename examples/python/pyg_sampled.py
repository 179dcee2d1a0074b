"""PyG's GraphSAGE on sampled Gannet batches, which PyTorch's DataLoader fetches from a server.

pip install dist/gannet_graph-*.whl torch torch_geometric
"""

import torch
from torch.nn.functional import cross_entropy, dropout
from torch_geometric.nn import SAGEConv

import gannet
from gannet.loader import TensorBatch, node_loader


class Sage(torch.nn.Module):  # type: ignore[misc]
    def __init__(self, features: int, classes: int) -> None:
        super().__init__()
        self.layers = torch.nn.ModuleList([SAGEConv(features, 64), SAGEConv(64, classes)])

    def forward(self, batch: TensorBatch) -> torch.Tensor:
        x = batch.x
        for number, (layer, block) in enumerate(zip(self.layers, batch.blocks, strict=True)):
            if number > 0:
                x = dropout(x.relu(), 0.5, self.training)
            # A block's targets are the first of its sources.
            x = layer((x, x[: block.num_targets]), block.edge_index)
        return x[batch.seed_positions]


def main() -> None:
    with gannet.Server(gannet.fetch_dataset("cora")) as server:
        graph = gannet.Graph.connect(server.address)
        torch.manual_seed(0)
        model = Sage(graph.node_feature_info("features").width, graph.info.classes)
        adam = torch.optim.Adam(model.parameters(), lr=0.01, weight_decay=5e-4)

        query = gannet.GATQuery(graph, fanouts=[10, 10])
        loader = node_loader(
            query, graph.nodes("train"), 70, shuffle=True, num_workers=2, persistent_workers=True
        )
        for _ in range(75):
            for batch in loader:
                adam.zero_grad()
                # Seeds without a label, and the padding, count for nothing.
                total = cross_entropy(model(batch), batch.y, reduction="sum")
                (total / batch.labelled.sum().clamp_min(1)).backward()
                adam.step()

        (test,) = node_loader(gannet.GATQuery(graph, hops=2), graph.nodes("test"), 1000)
    with torch.no_grad():
        right = model.eval()(test).argmax(1) == test.y
    print(f"test accuracy {right[test.labelled].float().mean():.4f}")


if __name__ == "__main__":
    main()
