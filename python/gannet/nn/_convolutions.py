"""GCN and GraphSAGE."""

import torch
from torch import Tensor
from torch.nn import functional

from gannet.nn._operators import ops
from gannet.nn._parts import Nodes, Size, ends, linear, plain_edges, refuse_others, single


def _sum(
    edges: Tensor, count: int, x: Tensor, weights: Tensor | None = None, loops: bool = False
) -> Tensor:
    by_head = None if weights is None else single(weights).reshape(-1, 1)
    return ops.sum(edges, loops, count, single(x).unsqueeze(1), by_head, False).squeeze(1)


def _inverse_root(degrees: Tensor) -> Tensor:
    return degrees.masked_fill(degrees == 0, torch.inf).rsqrt()


class GCNConv(torch.nn.Module):  # type: ignore[misc]
    """torch_geometric.nn.GCNConv."""

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        improved: bool = False,
        cached: bool = False,
        add_self_loops: bool | None = None,
        normalize: bool = True,
        bias: bool = True,
        **kwargs: object,
    ) -> None:
        super().__init__()
        refuse_others("GCNConv", kwargs, ["add", "sum"])
        if add_self_loops and not normalize:
            raise ValueError("GCNConv adds self loops only if it normalizes")
        self.in_channels, self.out_channels = in_channels, out_channels
        self.improved, self.cached, self.normalize = improved, cached, normalize
        self.add_self_loops = normalize if add_self_loops is None else add_self_loops
        self.lin = linear(in_channels, out_channels, bias=False)
        self.bias = torch.nn.Parameter(torch.empty(out_channels)) if bias else None
        self.reset_parameters()

    def reset_parameters(self) -> None:
        self.lin.reset_parameters()
        if self.bias is not None:
            torch.nn.init.zeros_(self.bias)
        self._first_graph: tuple[Tensor, Tensor | None] | None = None

    def forward(self, x: Tensor, edge_index: Tensor, edge_weight: Tensor | None = None) -> Tensor:
        if not isinstance(x, Tensor):
            raise ValueError("GCNConv takes one tensor of nodes; for two kinds, use SAGEConv")
        count = ends(x, None)[2]
        graph = plain_edges(edge_index), edge_weight
        if self.cached and self.normalize:
            graph = self._first_graph = self._first_graph or graph
        x = self.lin(x)
        out = self._normalized(x, *graph) if self.normalize else _sum(graph[0], count, x, graph[1])
        out = out.to(x.dtype)
        return out if self.bias is None else out + self.bias

    def _normalized(self, x: Tensor, edges: Tensor, weights: Tensor | None) -> Tensor:
        count = x.shape[0]
        ones = x.new_ones(count, 1)
        if weights is None or not self.add_self_loops:
            factors = _inverse_root(_sum(edges, count, ones, weights, self.add_self_loops))
            return factors * _sum(edges, count, factors * x, weights, self.add_self_loops)
        ops.check_edges(edges, count, count)
        # A node's loop keeps the weight that it was given. The other edges write to a spare place.
        is_loop = edges[0] == edges[1]
        own = weights.new_full((count + 1,), 2.0 if self.improved else 1.0)
        own = own.index_put((edges[0].masked_fill(~is_loop, count),), weights)[:count, None]
        others = weights.masked_fill(is_loop, 0)
        factors = _inverse_root(_sum(edges, count, ones, others) + own)
        scaled = factors * x
        return factors * (_sum(edges, count, scaled, others) + own * scaled)


class SAGEConv(torch.nn.Module):  # type: ignore[misc]
    """torch_geometric.nn.SAGEConv, with the aggregations mean, sum, max and min."""

    def __init__(
        self,
        in_channels: int | tuple[int, int],
        out_channels: int,
        aggr: str = "mean",
        normalize: bool = False,
        root_weight: bool = True,
        project: bool = False,
        bias: bool = True,
        **kwargs: object,
    ) -> None:
        super().__init__()
        refuse_others("SAGEConv", {**kwargs, "aggr": aggr}, ["mean", "add", "sum", "max", "min"])
        self.in_channels, self.out_channels, self.aggr = in_channels, out_channels, aggr
        self.normalize, self.root_weight, self.project = normalize, root_weight, project
        source, target = (in_channels, in_channels) if isinstance(in_channels, int) else in_channels
        if project:
            if source <= 0:
                raise ValueError("SAGEConv needs in_channels to project")
            self.lin = linear(source, source, bias=True, with_glorot=False)
        self.lin_l = linear(source, out_channels, bias, with_glorot=False)
        if root_weight:
            self.lin_r = linear(target, out_channels, bias=False, with_glorot=False)
        self.reset_parameters()

    def reset_parameters(self) -> None:
        for projection in self.children():
            projection.reset_parameters()

    def forward(self, x: Nodes, edge_index: Tensor, size: Size = None) -> Tensor:
        sources, targets, count = ends(x, size)
        if self.project:
            sources = self.lin(sources).relu()
        out = self.lin_l(self._aggregate(plain_edges(edge_index), count, sources).to(sources.dtype))
        if self.root_weight and targets is not None:
            out = out + self.lin_r(targets)
        return functional.normalize(out, dim=-1) if self.normalize else out

    def _aggregate(self, edges: Tensor, count: int, x: Tensor) -> Tensor:
        if self.aggr == "max":
            return ops.max(edges, count, single(x).unsqueeze(1))[0].squeeze(1)
        if self.aggr == "min":
            return -ops.max(edges, count, -single(x).unsqueeze(1))[0].squeeze(1)
        sums = _sum(edges, count, x)
        if self.aggr != "mean":
            return sums
        return sums / _sum(edges, count, x.new_ones(x.shape[0], 1)).clamp_min(1)
