"""The peers' side of the cases that use a trained model: peers.py CASE PEER RUN ARRAYS THREADS.

Each function imports its own library, since no environment has them all.
"""

import json
import struct
import sys
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

Result = dict[str, Any]


def load(arrays: Path, name: str) -> Any:
    return np.fromfile(arrays / name, "<f4" if name.endswith("f32") else "<i8")


def weights_of(run: Path) -> dict[str, Any]:
    data = (run / "weights.safetensors").read_bytes()
    start = 8 + struct.unpack("<Q", data[:8])[0]
    return {
        name: np.frombuffer(data[start:][slice(*part["data_offsets"])], "<f4").reshape(
            part["shape"]
        )
        for name, part in json.loads(data[8:start]).items()
        if part.get("dtype") == "F32"
    }


def timed(count: int, call: Callable[[int], float]) -> tuple[list[float], float]:
    """The first call warms up, and has no time."""
    times, results = [], []
    for number in range(count):
        start = time.perf_counter()
        results.append(call(number))
        times.append(1000 * (time.perf_counter() - start))
    return times[1:], sum(results) / count


class Gat:
    """The run's two layers, and its graph."""

    def __init__(self, run: Path, arrays: Path) -> None:
        import torch

        self.weights = {name: torch.tensor(array) for name, array in weights_of(run).items()}
        self.offsets = torch.from_numpy(load(arrays, "offsets.i64"))
        self.targets = torch.from_numpy(load(arrays, "targets.i64"))
        self.count = len(self.offsets) - 1
        self.x = torch.from_numpy(load(arrays, "features.f32")).view(self.count, -1)

    def layer(self, number: int, x: Any, rows: int, attend: Callable[[Any, Any, Any], Any]) -> Any:
        """attend(the rows' scores, the columns' scores, the values) is the peer's own."""
        import torch

        def named(name: str) -> Any:
            return self.weights[f"conv{number}.{name}"]

        values = (x @ named("weight")).view(len(x), *named("attention_self").shape)
        own = torch.einsum("nhw,hw->nh", values[:rows], named("attention_self"))
        other = torch.einsum("nhw,hw->nh", values, named("attention_neighbor"))
        out = attend(own, other, values).flatten(1) + x[:rows] @ named("weight_residual")
        out += named("bias")
        return torch.nn.functional.elu_(out) if number == 1 else out


def all_with_dgl(model: Gat) -> Callable[[Any, Any, Any], Any]:
    import dgl
    import torch

    rows = torch.arange(model.count).repeat_interleave(model.offsets.diff())
    graph = dgl.add_self_loop(dgl.graph((model.targets, rows))).int()
    graph.create_formats_()

    def attend(own: Any, other: Any, values: Any) -> Any:
        scores = torch.nn.functional.leaky_relu_(dgl.ops.u_add_v(graph, other, own), 0.2)
        return dgl.ops.u_mul_e_sum(graph, values, dgl.ops.edge_softmax(graph, scores)[:, :, None])

    return attend


def all_with_pyg(model: Gat) -> Callable[[Any, Any, Any], Any]:
    """A sparse product for each head, which stores no message."""
    import torch
    from torch_geometric.typing import SparseTensor
    from torch_geometric.utils import softmax

    shape = (model.count, model.count)
    matrix = SparseTensor(rowptr=model.offsets, col=model.targets, sparse_sizes=shape).set_diag()
    (offsets, columns, _), rows = matrix.csr(), matrix.storage.row()

    def attend(own: Any, other: Any, values: Any) -> Any:
        scores = torch.nn.functional.leaky_relu_(own[rows].add_(other[columns]), 0.2)
        weights = softmax(scores, ptr=offsets).t().contiguous()
        heads = zip(weights, values.unbind(1), strict=True)
        return torch.stack([matrix.set_value(w, "csr") @ v.contiguous() for w, v in heads], 1)

    return attend


def predict_all(peer: str, run: Path, arrays: Path) -> Result:
    model = Gat(run, arrays)
    attend = (all_with_dgl if peer == "dgl" else all_with_pyg)(model)

    def call(_: int) -> float:
        hidden = model.layer(1, model.x, model.count, attend)
        return float(model.layer(2, hidden, model.count, attend).abs().mean())

    ms, size = timed(3, call)
    return {"ms": ms, "work": {"logits": size}}


def predict_one(peer: str, run: Path, arrays: Path) -> Result:
    """pyg-lib reads the two hops, and each layer sees only the rows and edges that it needs."""
    import torch
    from pyg_lib.sampler import neighbor_sample
    from torch_geometric.utils import scatter, softmax

    model = Gat(run, arrays)

    def layer(number: int, x: Any, count: int, rows: Any, columns: Any) -> Any:
        loops = torch.arange(count)
        rows, columns = torch.cat([rows, loops]), torch.cat([columns, loops])

        def attend(own: Any, other: Any, values: Any) -> Any:
            scores = torch.nn.functional.leaky_relu_(own[rows] + other[columns], 0.2)
            weights = softmax(scores, rows, num_nodes=count)
            return scatter(values[columns] * weights[:, :, None], rows, 0, count)

        return model.layer(number, x, count, attend)

    def call(node: int) -> float:
        rows, columns, nodes, _, node_counts, (near, _) = neighbor_sample(
            model.offsets, model.targets, torch.tensor([node]), [-1, -1], return_edge_id=False
        )
        hidden = layer(1, model.x.index_select(0, nodes), sum(node_counts[:2]), rows, columns)
        return float(layer(2, hidden, 1, rows[:near], columns[:near]).abs().mean())

    ms, size = timed(1000, call)
    return {"ms": ms, "work": {"logits": size}}


def top_k(peer: str, run: Path, arrays: Path) -> Result:
    """Only the search, on random vectors as wide as the model's."""
    import faiss

    count, width = len(load(arrays, "offsets.i64")) - 1, weights_of(run)["input_weight"].shape[1]
    vectors = np.random.default_rng(0).standard_normal((count, width), np.float32)
    index = faiss.IndexFlatIP(width)
    index.add(vectors)
    ms, rows = timed(3, lambda _: index.search(vectors, 10)[1].size)
    return {"ms": ms, "work": {"rows": int(rows)}}


def main(case: str, peer: str, run: str, arrays: str, threads: str) -> None:
    warnings.simplefilter("ignore")
    if peer == "faiss":
        import faiss

        faiss.omp_set_num_threads(int(threads))
    else:
        import torch

        torch.set_num_threads(int(threads))
        torch.set_grad_enabled(False)
    cases = {"predict-all": predict_all, "predict-one": predict_one, "top-k": top_k}
    print(json.dumps(cases[case](peer, Path(run), Path(arrays))))


if __name__ == "__main__":
    main(*sys.argv[1:])
