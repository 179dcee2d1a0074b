"""gannet.nn against the installed PyG."""

import os

import pytest
import torch
import torch_geometric
from torch.testing import assert_close

import gannet.nn

ATTENTION = [
    {},
    {"heads": 3},
    {"heads": 2, "concat": False, "negative_slope": 0.5, "bias": False},
    {"heads": 2, "add_self_loops": False, "residual": True},
    *(
        {"heads": 2, "edge_dim": 3, "fill_value": fill}
        for fill in ["mean", "add", "max", "mul", 0.5]
    ),
    {"edge_dim": 3, "fill_value": torch.tensor([1.0, 2.0, 3.0])},
    {"edge_dim": 3, "add_self_loops": False},
]
CASES = [
    *(("GATConv", options) for options in ATTENTION),
    *(("GATv2Conv", options) for options in [*ATTENTION, {"share_weights": True}]),
    *(("SAGEConv", {"aggr": aggr}) for aggr in ["mean", "sum", "add", "max", "min"]),
    ("SAGEConv", {"normalize": True, "root_weight": False, "project": True, "bias": False}),
    ("GCNConv", {}),
    ("GCNConv", {"improved": True, "bias": False}),
    ("GCNConv", {"add_self_loops": False}),
    ("GCNConv", {"normalize": False}),
]
NAMES = ["GATConv", "GATv2Conv", "GCNConv", "SAGEConv"]


@pytest.fixture(autouse=True)
def on_the_test_device():
    if device := os.environ.get("GANNET_TEST_DEVICE"):
        torch.set_default_device(device)


def random_edges(sources, targets, count):
    """Directed, with repeats, one loop, a hub, and a last node without edges."""
    edges = torch.stack(
        [torch.randint(sources - 1, (count,)), torch.randint(targets - 1, (count,))]
    )
    edges[1, : count // 2] = 1
    edges = edges[:, edges[0] != edges[1]]
    return torch.cat([edges, torch.tensor([[2], [2]])], 1) if count else edges


def both(name, *arguments, **options):
    """With one seed, the two also start from the same weights."""
    layers = []
    for module in [gannet.nn, torch_geometric.nn]:
        torch.manual_seed(7)
        layers.append(getattr(module, name)(*arguments, **options))
    return layers


def expect_alike(layers, call, inputs):
    ours, theirs = layers
    assert_close(dict(ours.state_dict()), dict(theirs.state_dict()))
    with torch.no_grad():
        for parameter in theirs.parameters():
            parameter.normal_(0, 0.5)
    ours.load_state_dict(theirs.state_dict())
    results = []
    for layer in layers:
        leaves = [each.clone().requires_grad_() for each in inputs]
        out = call(layer, *leaves)
        out, extra = out if isinstance(out, tuple) else (out, ())
        out.relu_().mul(torch.arange(out.numel()).view_as(out).cos()).sum().backward()
        named = {**dict(enumerate(leaves)), **dict(layer.named_parameters())}
        grads = {k: torch.zeros_like(v) if v.grad is None else v.grad for k, v in named.items()}
        results.append((out, extra, grads))
    assert_close(*results, atol=2e-4, rtol=2e-4)


@pytest.mark.parametrize("edge_count", [0, 400])
@pytest.mark.parametrize(("name", "options"), CASES, ids=str)
def test_outputs_and_gradients_are_pygs(name, options, edge_count):
    layers = both(name, 6, 5, **options)
    edges = random_edges(20, 20, edge_count)
    calls = [([], {})]
    if "edge_dim" in options:
        calls.append(([torch.rand(edges.shape[1], 3) + 0.5], {}))
    if name == "GCNConv":
        calls.append(([torch.rand(edges.shape[1]) + 0.1], {}))
    if name.startswith("GAT"):
        calls.append((calls[-1][0], {"return_attention_weights": True}))
    for more, flags in calls:
        expect_alike(
            both(name, 6, 5, **options) if more or flags else layers,
            lambda layer, x, *rest, flags=flags: layer(x, edges, *rest, **flags),
            [torch.randn(20, 6), *more],
        )


@pytest.mark.parametrize("name", ["GATConv", "GATv2Conv", "SAGEConv"])
@pytest.mark.parametrize("targets", [8, 30])
@pytest.mark.parametrize("width", [4, None])
def test_two_kinds_of_node(name, targets, width):
    layers = both(name, (6, width) if width else 6, 5)
    edges = random_edges(20, targets, 100)
    inputs = [torch.randn(20, 6), torch.randn(targets, width or 6)]
    expect_alike(layers, lambda layer, x, y: layer((x, y), edges), inputs)
    if name != "GATv2Conv":
        layers = both(name, 6, 5)
        expect_alike(
            layers, lambda layer, x: layer((x, None), edges, size=(20, targets)), inputs[:1]
        )


@pytest.mark.parametrize("name", NAMES)
def test_a_lazy_layer_takes_its_size_from_its_input_or_from_pygs_weights(name):
    x, edges = torch.randn(9, 6), random_edges(9, 9, 30)
    theirs = getattr(torch_geometric.nn, name)(6, 4)
    fresh, loaded = (getattr(gannet.nn, name)(-1, 4) for _ in range(2))
    assert fresh(x, edges).shape == (9, 4)
    loaded.load_state_dict(theirs.state_dict())
    assert_close(loaded(x, torch_geometric.EdgeIndex(edges)), theirs(x, edges))


def test_edges_that_numpy_changed_in_place_are_read_anew():
    ours, theirs = both("GATConv", 6, 4)
    x, edges = torch.randn(9, 6), random_edges(9, 9, 30)
    if not edges.is_cpu:
        pytest.skip("NumPy cannot reach a GPU's memory")
    before = ours(x, edges)
    edges.numpy()[1] = 3
    assert not torch.allclose(ours(x, edges), before)
    assert_close(ours(x, edges), theirs(x, edges))


def test_a_cached_gcn_keeps_its_first_graph():
    x, graphs = torch.randn(9, 6), [random_edges(9, 9, 30) for _ in range(2)]
    assert_close(
        *([layer(x, edges) for edges in graphs] for layer in both("GCNConv", 6, 4, cached=True))
    )


@pytest.mark.parametrize("name", NAMES[:2])
def test_attention_dropout_follows_the_seed_and_keeps_the_mean(name):
    layer = getattr(gannet.nn, name)(3, 2, dropout=0.5)
    x, edges = torch.randn(9, 3), random_edges(9, 9, 40)

    def seeded(seed):
        torch.manual_seed(seed)
        return layer(x, edges)

    assert seeded(1).equal(seeded(1)) and not seeded(1).equal(seeded(2))
    mean = torch.stack([seeded(seed) for seed in range(3000)]).mean(0)
    assert_close(mean, layer.eval()(x, edges), atol=0.15, rtol=0)


def test_autocast_gives_about_the_same():
    x, edges = torch.randn(9, 6), random_edges(9, 9, 30)
    for name in NAMES:
        layer = getattr(gannet.nn, name)(6, 4)
        with torch.autocast("cpu", torch.bfloat16):
            out = layer(x, edges)
        out.sum().backward()
        assert_close(out.float(), layer(x, edges), atol=0.1, rtol=0.05)


def test_what_is_not_supported_raises():
    x, edges = torch.randn(4, 2), torch.tensor([[0, 1], [1, 3]])
    for name in NAMES:
        kind = getattr(gannet.nn, name)
        for options in [{"aggr": "lstm"}, {"flow": "target_to_source"}, {"node_dim": 1}]:
            with pytest.raises(NotImplementedError, match=next(iter(options))):
                kind(2, 2, **options)
        with pytest.raises(NotImplementedError, match="sparse"):
            kind(2, 2)(x, torch.eye(4).to_sparse())
        with pytest.raises(RuntimeError, match="has the target 4, and there are 4"):
            kind(2, 2)(x, edges + 1)
        with pytest.raises(RuntimeError, match="float32"):
            kind(2, 2).double()(x.double(), edges)
        with pytest.raises(RuntimeError, match=r"twice|does not require grad"):
            leaf = x.clone().requires_grad_()
            total = kind(2, 2)(leaf, edges).square().sum()
            torch.autograd.grad(total, leaf, create_graph=True)[0].sum().backward()
    for name in NAMES[:2]:
        with pytest.raises(RuntimeError, match="has the target 4, and there are 4"):
            getattr(gannet.nn, name)(2, 2)(x, edges + 1, return_attention_weights=True)
    with pytest.raises(RuntimeError, match="has the source 9, and there are 4"):
        gannet.nn.GCNConv(2, 2)(x, torch.tensor([[9], [9]]), torch.ones(1))
    with pytest.raises(ValueError, match="edge_dim"):
        gannet.nn.GATConv(2, 2)(x, edges, torch.ones(2))
    with pytest.raises(ValueError, match="size is"):
        gannet.nn.SAGEConv(2, 2)(x, edges, size=(4, 3))


def test_the_operators_pass_opcheck():
    ops, edges = torch.ops.gannet_nn, random_edges(9, 6, 30)
    count, seed = edges.shape[1], torch.tensor(5)

    def leaf(*shape):
        return torch.randn(shape, requires_grad=True)

    def check(name, *arguments):
        torch.library.opcheck(getattr(ops, name).default, arguments)
        plain = [each.detach() if torch.is_tensor(each) else each for each in arguments]
        return plain, getattr(ops, name)(*plain)

    grad = torch.randn(6, 2, 3)
    for loops, of_edges in [(True, None), (False, leaf(count, 2))]:
        scores = leaf(6, 2), leaf(9, 2), of_edges
        given, outputs = check("gat", edges, loops, *scores, leaf(9, 2, 3), 0.2, 0.3, seed)
        check("gat_backward", *given, *outputs, grad)
        check("sum", edges, loops, 6, leaf(9, 2, 3), of_edges, False)
        check("sum", edges, loops, 9, leaf(6, 2, 3), of_edges, True)
    if edges.is_cpu:  # The layers use these on the CPU alone.
        values = leaf(6, 2, 3), leaf(9, 2, 3), leaf(2, 3)
        given, outputs = check("gatv2", edges, True, *values, 0.2, 0.0, None)
        check("gatv2_backward", *given, *outputs, grad)
        check("matmul", leaf(9, 4), leaf(3, 4).detach().t().requires_grad_())
    given, (_, winners) = check("max", edges, 6, leaf(9, 2, 3))
    check("max_backward", edges, given[2], winners, grad)
    check("check_edges", edges, 6, 9)
    check("edge_dot", edges, grad, torch.randn(9, 2, 3))


def test_a_model_of_all_four_compiles_as_one_graph_for_any_size():
    layers = torch.nn.ModuleList(getattr(gannet.nn, name)(4, 4) for name in NAMES)

    def model(x, edges):
        for layer in layers:
            x = layer(x, edges).tanh()
        return x

    compiled = torch.compile(model, fullgraph=True, dynamic=True)
    for nodes in [9, 17]:
        x, edges = torch.randn(nodes, 4), random_edges(nodes, nodes, 4 * nodes)
        with x.device:  # A default device makes the compiler trace PyTorch's own Python too.
            outputs = [each(x, edges) for each in [compiled, model]]
        grads = [torch.autograd.grad(out.sum(), list(layers.parameters())) for out in outputs]
        assert_close(*outputs)
        assert_close(*grads)
