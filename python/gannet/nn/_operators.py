"""Loads torch.ops.gannet_nn, and gives each operator its shapes and its gradients."""

from typing import Any

from gannet import _programs

_folder = _programs.folder_of("gannet_train")
if _folder is None:
    raise ImportError(f"gannet.nn {_programs.HOW_TO_GET_THE_TRAINER}")

import torch  # noqa: E402
from torch import Tensor  # noqa: E402
from torch.autograd.function import once_differentiable  # noqa: E402

torch.ops.load_library(_folder / "lib" / "libgannet_torch.so")
ops = torch.ops.gannet_nn
Grads = tuple[Tensor | None, ...]


def _like(tensor: Tensor) -> Tensor:
    return tensor.new_empty(tensor.shape)


def _attended(targets: Tensor, values: Tensor) -> tuple[Tensor, Tensor]:
    count, (_, heads, width) = targets.shape[0], values.shape
    return values.new_empty(count, heads, width), values.new_empty(count, 2, heads)


def _gat_shapes(
    edges: Tensor, loops: bool, targets: Tensor, sources: Tensor, edge: Any, values: Tensor, *_: Any
) -> tuple[Tensor, Tensor]:
    return _attended(targets, values)


def _gat_backward_shapes(
    edges: Tensor, loops: bool, targets: Tensor, sources: Tensor, edge: Any, values: Tensor, *_: Any
) -> Grads:
    of_edges = values.new_empty(0) if edge is None else _like(edge)
    return _like(targets), _like(sources), of_edges, _like(values)


def _gatv2_shapes(
    edges: Tensor, loops: bool, targets: Tensor, sources: Tensor, *_: Any
) -> tuple[Tensor, Tensor]:
    return _attended(targets, sources)


def _gatv2_backward_shapes(
    edges: Tensor, loops: bool, targets: Tensor, sources: Tensor, attention: Tensor, *_: Any
) -> Grads:
    return _like(targets), _like(sources), _like(attention)


def _sum_shapes(edges: Tensor, loops: bool, count: int, values: Tensor, *_: Any) -> Tensor:
    return values.new_empty(count, *values.shape[1:])


def _edge_dot_shapes(edges: Tensor, targets: Tensor, sources: Tensor) -> Tensor:
    return targets.new_empty(edges.shape[1], targets.shape[1])


def _max_shapes(edges: Tensor, count: int, values: Tensor) -> tuple[Tensor, Tensor]:
    output = values.new_empty(count, *values.shape[1:])
    return output, torch.empty_like(output, dtype=torch.int32)


def _max_backward_shapes(edges: Tensor, values: Tensor, *_: Any) -> Tensor:
    return _like(values)


def _no_shapes(*_: Any) -> None:
    return None


def _matmul_shapes(left: Tensor, right: Tensor) -> Tensor:
    return left.new_empty(left.shape[0], right.shape[1])


def _keep_matmul(ctx: Any, inputs: tuple[Tensor, Tensor], output: Tensor) -> None:
    ctx.save_for_backward(*inputs)


def _matmul_grads(ctx: Any, grad: Tensor) -> Grads:
    left, right = ctx.saved_tensors
    of_left = ops.matmul(grad, right.t()) if ctx.needs_input_grad[0] else None
    return of_left, ops.matmul(left.t(), grad) if ctx.needs_input_grad[1] else None


def _keep_attention(ctx: Any, inputs: tuple[Any, ...], output: tuple[Tensor, Tensor]) -> None:
    edges, ctx.loops, *operands, ctx.slope, ctx.rate, seed = inputs
    ctx.save_for_backward(edges, *operands, seed, *output)
    ctx.mark_non_differentiable(output[1])


def _attention_grads(backward: Any, ctx: Any, grad: Tensor) -> Grads:
    edges, *operands, seed, output, statistics = ctx.saved_tensors
    grads = backward(
        edges, ctx.loops, *operands, ctx.slope, ctx.rate, seed, output, statistics, grad
    )
    given = [
        None if operand is None else each for operand, each in zip(operands, grads, strict=True)
    ]
    return None, None, *given, None, None, None


def _gat_grads(ctx: Any, grad: Tensor, _: Tensor) -> Grads:
    return _attention_grads(ops.gat_backward, ctx, grad)


def _gatv2_grads(ctx: Any, grad: Tensor, _: Tensor) -> Grads:
    return _attention_grads(ops.gatv2_backward, ctx, grad)


def _keep_sum(ctx: Any, inputs: tuple[Any, ...], output: Tensor) -> None:
    edges, ctx.loops, _, values, weights, ctx.reversed = inputs
    ctx.given = values.shape[0]
    ctx.save_for_backward(edges, weights, values if ctx.needs_input_grad[4] else None)


def _sum_grads(ctx: Any, grad: Tensor) -> Grads:
    edges, weights, values = ctx.saved_tensors
    of_values = of_weights = None
    if ctx.needs_input_grad[3]:
        of_values = ops.sum(edges, ctx.loops, ctx.given, grad, weights, not ctx.reversed)
    if ctx.needs_input_grad[4]:
        of_weights = ops.edge_dot(edges, *((values, grad) if ctx.reversed else (grad, values)))
    return None, None, None, of_values, of_weights, None


def _keep_max(ctx: Any, inputs: tuple[Any, ...], output: tuple[Tensor, Tensor]) -> None:
    ctx.save_for_backward(inputs[0], inputs[2], output[1])


def _max_grads(ctx: Any, grad: Tensor, _: Tensor) -> Grads:
    return None, None, ops.max_backward(*ctx.saved_tensors, grad)


for _name, _shapes in {
    "gat": _gat_shapes,
    "gat_backward": _gat_backward_shapes,
    "gatv2": _gatv2_shapes,
    "gatv2_backward": _gatv2_backward_shapes,
    "sum": _sum_shapes,
    "edge_dot": _edge_dot_shapes,
    "check_edges": _no_shapes,
    "matmul": _matmul_shapes,
    "max": _max_shapes,
    "max_backward": _max_backward_shapes,
}.items():
    torch.library.register_fake(f"gannet_nn::{_name}", _shapes)

for _name, (_keep, _grads) in {
    "gat": (_keep_attention, _gat_grads),
    "gatv2": (_keep_attention, _gatv2_grads),
    "sum": (_keep_sum, _sum_grads),
    "matmul": (_keep_matmul, _matmul_grads),
    "max": (_keep_max, _max_grads),
}.items():
    torch.library.register_autograd(
        f"gannet_nn::{_name}", once_differentiable(_grads), setup_context=_keep
    )
