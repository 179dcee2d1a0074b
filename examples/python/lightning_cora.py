"""A GAT under Lightning, on 2 processes that fetch sampled batches from a server.

gannet import cora -o cora
gannet serve cora &
python lightning_cora.py grpc://127.0.0.1:50051
"""

import sys

import lightning
import torch
from torch.nn.functional import cross_entropy, dropout, elu

import gannet
from gannet.loader import TensorBatch, node_loader
from gannet.nn import GATConv


class Gat(lightning.LightningModule):  # type: ignore[misc]
    def __init__(self, features: int, classes: int) -> None:
        super().__init__()
        self.layers = torch.nn.ModuleList(
            [GATConv(features, 8, heads=8, dropout=0.6), GATConv(64, classes, dropout=0.6)]
        )

    def forward(self, batch: TensorBatch) -> torch.Tensor:
        x = batch.x
        for number, (layer, block) in enumerate(zip(self.layers, batch.blocks, strict=True)):
            if number > 0:
                x = dropout(elu(x), 0.6, self.training)
            x = layer((x, x[: block.num_targets]), block.edge_index)
        return x[batch.seed_positions]

    def training_step(self, batch: TensorBatch) -> torch.Tensor:
        # Seeds without a label, and the padding, count for nothing. A batch may have no other.
        total = cross_entropy(self(batch), batch.y, reduction="sum")
        return total / batch.labelled.sum().clamp_min(1)

    def test_step(self, batch: TensorBatch) -> None:
        right = (self(batch).argmax(1) == batch.y)[batch.labelled]
        self.log("accuracy", right.float().mean(), batch_size=len(right), sync_dist=True)

    def configure_optimizers(self) -> torch.optim.Optimizer:
        return torch.optim.Adam(self.parameters(), lr=0.01, weight_decay=5e-4)


def main(address: str) -> None:
    lightning.seed_everything(0)
    graph = gannet.Graph.connect(address)
    model = Gat(graph.node_feature_info("features").width, graph.info.classes)
    trainer = lightning.Trainer(
        accelerator="cpu",
        devices=2,
        strategy="ddp",
        max_epochs=75,
        logger=False,
        enable_checkpointing=False,
        enable_progress_bar=False,
    )
    sampled = gannet.GATQuery(graph, fanouts=[10, 10])
    trainer.fit(model, node_loader(sampled, graph.nodes("train"), 70, shuffle=True))

    whole = node_loader(gannet.GATQuery(graph, hops=2), graph.nodes("test"), 500)
    (scores,) = trainer.test(model, whole, verbose=False)
    trainer.print(f"test accuracy {scores['accuracy']:.4f}")


if __name__ == "__main__":
    main(sys.argv[1])
