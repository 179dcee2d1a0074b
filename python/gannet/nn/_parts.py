"""What the layers share: their projections, and the checks of PyG's arguments."""

import math
from collections.abc import Collection, Mapping
from typing import TypeAlias

import torch
from torch import Tensor

from gannet.nn._operators import ops

Nodes: TypeAlias = Tensor | tuple[Tensor, Tensor | None]
Size: TypeAlias = tuple[int | None, int | None] | None
_WIDEST_FOR_OUR_PRODUCT = 128


def glorot(weight: Tensor) -> None:
    bound = math.sqrt(6 / (weight.shape[-2] + weight.shape[-1]))
    torch.nn.init.uniform_(weight, -bound, bound)


def product(x: Tensor, weight: Tensor) -> Tensor:
    """On the CPU, Gannet's product is quicker than a BLAS library's for weights this narrow."""
    plain = x.is_cpu and x.layout == torch.strided and x.dtype == weight.dtype == torch.float32
    ours = plain and x.dim() == 2 and x.numel() > 0 and weight.shape[1] <= _WIDEST_FOR_OUR_PRODUCT
    return ops.matmul(x, weight) if ours and not torch.is_autocast_enabled("cpu") else x @ weight


class GlorotLinear(torch.nn.Linear):  # type: ignore[misc]
    def forward(self, x: Tensor) -> Tensor:
        out = product(x, self.weight.t())
        return out if self.bias is None else out + self.bias

    def reset_parameters(self) -> None:
        glorot(self.weight)
        if self.bias is not None:
            bound = 1 / math.sqrt(max(self.in_features, 1))
            torch.nn.init.uniform_(self.bias, -bound, bound)


class LazyGlorotLinear(torch.nn.LazyLinear, GlorotLinear):  # type: ignore[misc]
    cls_to_become = GlorotLinear


def linear(inputs: int, outputs: int, bias: bool, with_glorot: bool = True) -> torch.nn.Linear:
    """With -1 inputs, it takes its size from its first call."""
    if inputs > 0:
        return (GlorotLinear if with_glorot else torch.nn.Linear)(inputs, outputs, bias)
    return (LazyGlorotLinear if with_glorot else torch.nn.LazyLinear)(outputs, bias)


def refuse_others(layer: str, given: Mapping[str, object], aggr: Collection[str]) -> None:
    """PyG's layers pass these on to MessagePassing."""
    supported = {"aggr": aggr, "flow": ["source_to_target"]}
    for name, value in given.items():
        if not isinstance(value, str) or value not in supported.get(name, []):
            raise NotImplementedError(f"gannet.nn.{layer} does not support {name}={value!r}")


def plain_edges(edge_index: Tensor) -> Tensor:
    if not isinstance(edge_index, Tensor) or edge_index.layout != torch.strided:
        raise NotImplementedError(
            "gannet.nn takes an edge_index of [2, edges], and no sparse adjacency matrix"
        )
    # PyG's EdgeIndex wraps a tensor.
    return (edge_index.as_tensor() if hasattr(edge_index, "as_tensor") else edge_index).long()


def ends(x: Nodes, size: Size) -> tuple[Tensor, Tensor | None, int]:
    """The sources' inputs, the targets' if they have any, and the number of targets."""
    sources, targets = (x, x) if isinstance(x, Tensor) else x
    if sources.dim() != 2:
        raise NotImplementedError(f"gannet.nn takes x of [nodes, features], got {sources.shape}")
    said_sources, said_targets = size or (None, None)
    if targets is not None:
        count = targets.shape[0]
    else:
        count = sources.shape[0] if said_targets is None else said_targets
    if said_sources not in (None, sources.shape[0]) or said_targets not in (None, count):
        raise ValueError(
            f"size is {size}, and x has {sources.shape[0]} sources and {count} targets"
        )
    return sources, targets, count


def single(values: Tensor) -> Tensor:
    """The kernels compute in float32. Half precision is widened, and float64 is refused by them."""
    return values.float() if values.dtype in (torch.float16, torch.bfloat16) else values
