"""GAT and GATv2. They are fused unless the weights are asked for, which then must be stored."""

from typing import Any, TypeAlias

import torch
from torch import Tensor
from torch.nn import functional

from gannet.nn._operators import ops
from gannet.nn._parts import (
    Nodes,
    Size,
    ends,
    glorot,
    linear,
    plain_edges,
    product,
    refuse_others,
    single,
)

Output: TypeAlias = Tensor | tuple[Tensor, tuple[Tensor, Tensor]]
_FILLS = {"add": "sum", "sum": "sum", "mean": "mean", "min": "amin", "max": "amax", "mul": "prod"}


def _reduce(values: Tensor, places: Tensor, count: int, how: str) -> Tensor:
    start = values.new_full((count, values.shape[1]), 1 if how == "prod" else 0)
    return start.scatter_reduce(
        0, places[:, None].expand_as(values), values, how, include_self=False
    )


def _scores(values: Tensor, attention: Tensor) -> Tensor:
    """Each head's dot product, as one product of matrices."""
    heads = attention.shape[1]
    diagonal = torch.eye(heads, dtype=attention.dtype, device=attention.device)
    by_head = (attention[0, :, :, None] * diagonal[:, None]).flatten(0, 1)
    return single(product(values.flatten(1), by_head))


class _Attention(torch.nn.Module):  # type: ignore[misc]
    """All that the two layers have in common, which is all but their scores."""

    def __init__(
        self,
        in_channels: int | tuple[int, int],
        out_channels: int,
        heads: int,
        concat: bool,
        negative_slope: float,
        dropout: float,
        add_self_loops: bool,
        edge_dim: int | None,
        fill_value: float | Tensor | str,
        others: dict[str, object],
    ) -> None:
        super().__init__()
        refuse_others(type(self).__name__, others, ["add", "sum"])
        if isinstance(fill_value, str) and fill_value not in _FILLS:
            raise ValueError(f"fill_value must be a number, a tensor or one of {', '.join(_FILLS)}")
        self.in_channels, self.out_channels, self.heads = in_channels, out_channels, heads
        self.concat, self.negative_slope, self.dropout = concat, negative_slope, dropout
        self.add_self_loops, self.edge_dim, self.fill_value = add_self_loops, edge_dim, fill_value

    def _projection(self, inputs: int | None, bias: bool = False) -> Any:
        return None if inputs is None else linear(inputs, self.heads * self.out_channels, bias)

    def _vector(self) -> Tensor:
        return torch.nn.Parameter(torch.empty(1, self.heads, self.out_channels))

    def _add_output_parameters(self, bias: bool, residual: bool) -> None:
        width = self.out_channels * (self.heads if self.concat else 1)
        inputs = self.in_channels if isinstance(self.in_channels, int) else self.in_channels[1]
        self.residual = residual
        self.res = linear(inputs, width, bias=False) if residual else None
        self.bias = torch.nn.Parameter(torch.empty(width)) if bias else None
        self.reset_parameters()

    def reset_parameters(self) -> None:
        for projection in self._modules.values():
            projection.reset_parameters()
        for name, parameter in self.named_parameters(recurse=False):
            if name == "bias":
                torch.nn.init.zeros_(parameter)
            else:
                glorot(parameter)

    def _by_head(self, projection: torch.nn.Module, x: Tensor) -> Tensor:
        return projection(x).reshape(-1, self.heads, self.out_channels)

    def _random(self) -> tuple[float, Tensor | None]:
        """The rate of dropout, and a seed from PyTorch's generator."""
        if not self.training or self.dropout == 0:
            return 0.0, None
        return self.dropout, torch.randint(2**62, (), device="cpu")

    def _listed(
        self, edges: Tensor, attributes: Tensor | None, targets: int, sources: int
    ) -> tuple[Tensor, Tensor | None]:
        """The edges with their loops, in PyG's order, and their projected attributes."""
        ops.check_edges(edges, targets, sources)
        loops = min(targets, sources)
        if attributes is not None:
            if self.lin_edge is None:
                raise ValueError("edge_attr needs a layer that was made with edge_dim")
            attributes = attributes[:, None] if attributes.dim() == 1 else attributes
        if self.add_self_loops:
            kept = edges[0] != edges[1]
            edges = edges[:, kept]
            if attributes is not None:
                attributes = attributes[kept]
                attributes = torch.cat([attributes, self._of_loops(edges, attributes, loops)])
            edges = torch.cat([edges, torch.arange(loops, device=edges.device).expand(2, -1)], 1)
        return edges, None if attributes is None else self._by_head(self.lin_edge, attributes)

    def _of_loops(self, edges: Tensor, attributes: Tensor, loops: int) -> Tensor:
        if isinstance(self.fill_value, str):
            return _reduce(attributes, edges[1], loops, _FILLS[self.fill_value])
        return torch.as_tensor(self.fill_value).to(attributes).expand(loops, attributes.shape[1])

    def _weigh(self, edges: Tensor, scores: Tensor, values: Tensor, count: int) -> Output:
        targets = edges[1]
        weights = (scores - _reduce(scores.detach(), targets, count, "amax")[targets]).exp()
        # On a GPU, scatter_reduce would add in another order on each run.
        ones = weights.new_ones(values.shape[0], self.heads, 1)
        weights = weights / ops.sum(edges, False, count, ones, weights, False).squeeze(2)[targets]
        weights = functional.dropout(weights, self.dropout, self.training)
        return ops.sum(edges, False, count, single(values), weights, False), (edges, weights)

    def _finish(self, out: Tensor, targets: Tensor | None, dtype: torch.dtype) -> Tensor:
        out = (out.flatten(1) if self.concat else out.mean(1)).to(dtype)
        if self.res is not None and targets is not None:
            out = out + self.res(targets)
        # The kernel keeps its output for the gradients, and a caller may change this one in place.
        return out.clone() if self.bias is None else out + self.bias


class GATConv(_Attention):
    """torch_geometric.nn.GATConv."""

    def __init__(
        self,
        in_channels: int | tuple[int, int],
        out_channels: int,
        heads: int = 1,
        concat: bool = True,
        negative_slope: float = 0.2,
        dropout: float = 0.0,
        add_self_loops: bool = True,
        edge_dim: int | None = None,
        fill_value: float | Tensor | str = "mean",
        bias: bool = True,
        residual: bool = False,
        **kwargs: object,
    ) -> None:
        shape = in_channels, out_channels, heads, concat
        super().__init__(
            *shape, negative_slope, dropout, add_self_loops, edge_dim, fill_value, kwargs
        )
        if isinstance(in_channels, int):
            self.lin, self.lin_src, self.lin_dst = self._projection(in_channels), None, None
        else:
            self.lin = None
            self.lin_src, self.lin_dst = map(self._projection, in_channels)
        self.att_src, self.att_dst = self._vector(), self._vector()
        self.lin_edge = self._projection(edge_dim)
        self.att_edge = None if edge_dim is None else self._vector()
        self._add_output_parameters(bias, residual)

    def forward(
        self,
        x: Nodes,
        edge_index: Tensor,
        edge_attr: Tensor | None = None,
        size: Size = None,
        return_attention_weights: bool | None = None,
    ) -> Output:
        sources, targets, count = ends(x, size)
        values = self._by_head(self.lin or self.lin_src, sources)
        of_sources = _scores(values, self.att_src)
        if targets is None:
            of_targets = of_sources.new_zeros(count, self.heads)
        elif targets is sources and self.lin is not None:
            of_targets = _scores(values, self.att_dst)
        else:
            of_targets = _scores(self._by_head(self.lin or self.lin_dst, targets), self.att_dst)

        edges, loops, of_edges = plain_edges(edge_index), self.add_self_loops, None
        if edge_attr is not None or return_attention_weights is not None:
            edges, attributes = self._listed(edges, edge_attr, count, sources.shape[0])
            of_edges = None if attributes is None else _scores(attributes, self.att_edge)
            loops = False
        if return_attention_weights is None:
            operands = of_targets, of_sources, of_edges, single(values)
            out = ops.gat(edges, loops, *operands, self.negative_slope, *self._random())[0]
            return self._finish(out, targets, values.dtype)

        scores = of_sources[edges[0]] + of_targets[edges[1]]
        scores = scores if of_edges is None else scores + of_edges
        scores = functional.leaky_relu(scores, self.negative_slope)
        out, weights = self._weigh(edges, scores, values, count)
        return self._finish(out, targets, values.dtype), weights


class GATv2Conv(_Attention):
    """torch_geometric.nn.GATv2Conv. With edge_attr, and on a GPU, only its sums are Gannet's."""

    def __init__(
        self,
        in_channels: int | tuple[int, int],
        out_channels: int,
        heads: int = 1,
        concat: bool = True,
        negative_slope: float = 0.2,
        dropout: float = 0.0,
        add_self_loops: bool = True,
        edge_dim: int | None = None,
        fill_value: float | Tensor | str = "mean",
        bias: bool = True,
        share_weights: bool = False,
        residual: bool = False,
        **kwargs: object,
    ) -> None:
        shape = in_channels, out_channels, heads, concat
        super().__init__(
            *shape, negative_slope, dropout, add_self_loops, edge_dim, fill_value, kwargs
        )
        source, target = (in_channels, in_channels) if isinstance(in_channels, int) else in_channels
        self.share_weights = share_weights
        self.lin_l = self._projection(source, bias)
        self.lin_r = self.lin_l if share_weights else self._projection(target, bias)
        self.att = self._vector()
        self.lin_edge = self._projection(edge_dim)
        self._add_output_parameters(bias, residual)

    def forward(
        self,
        x: Nodes,
        edge_index: Tensor,
        edge_attr: Tensor | None = None,
        return_attention_weights: bool | None = None,
    ) -> Output:
        sources, targets, count = ends(x, None)
        if targets is None:
            raise ValueError("GATv2Conv needs the features of the targets too")
        left = self._by_head(self.lin_l, sources)
        shared = self.share_weights and targets is sources
        right = left if shared else self._by_head(self.lin_r, targets)
        edges = plain_edges(edge_index)
        if edge_attr is None and return_attention_weights is None and edges.is_cpu:
            operands = single(right), single(left), single(self.att[0])
            settings = self.negative_slope, *self._random()
            out = ops.gatv2(edges, self.add_self_loops, *operands, *settings)[0]
            return self._finish(out, targets, left.dtype)

        edges, attributes = self._listed(edges, edge_attr, count, sources.shape[0])
        mixed = left[edges[0]] + right[edges[1]]
        mixed = mixed if attributes is None else mixed + attributes
        scores = _scores(functional.leaky_relu(mixed, self.negative_slope), self.att)
        out, weights = self._weigh(edges, scores, left, count)
        out = self._finish(out, targets, left.dtype)
        return out if return_attention_weights is None else (out, weights)
