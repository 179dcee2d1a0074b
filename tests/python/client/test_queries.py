import json

import numpy as np
import pytest

import gannet


def rows_of(rows):
    return [rows.row(i).tolist() for i in range(len(rows.offsets) - 1)]


def test_info_and_nodes(graph):
    info = graph.info
    assert (info.nodes, info.edges, info.shards, info.classes) == (5, 4, 2, 2)
    assert info.nodes_by_type == {0: 1, 1: 4}
    assert graph.node_feature_info("label").classes == ["x", "y"]
    assert graph.edge_feature_info(0).name == "cost"
    assert graph.nodes().tolist() == [10, 20, 30, 40, 50]
    assert graph.nodes_at("test", [1, 0]).tolist() == [50, 40]
    assert graph.names([20]) == ["20"]
    assert graph.ids(["30"]).tolist() == [30]
    assert graph.node_types([10, 50]).tolist() == [0, 1]
    assert graph.node_weights(50).tolist() == [3]


def test_neighbors_and_filters(graph):
    rows = graph.neighbors([10, 50, 20], columns=["weights", "types", "times", "positions"])
    assert rows_of(rows) == [[20, 30, 40], [], [10]]
    assert rows.row(-1).tolist() == [10]
    assert rows.weights.tolist() == [1, 3, 2, 1]
    assert rows.types.tolist() == [0, 0, 1, 0]
    assert (rows.created.tolist(), rows.removed.tolist()) == ([1, 2, 3, 4], [5, 9, 9, 9])
    assert rows.positions.tolist() == [0, 1, 2, 0]
    assert graph.neighbors([10]).weights is None
    assert rows_of(graph.neighbors([10], edge_types=[1])) == [[40]]
    assert rows_of(graph.neighbors([10, 10], times=[2, 5])) == [[20, 30], [30, 40]]
    assert rows_of(graph.neighbors([10], excluded=[(10, 30)])) == [[20, 40]]
    assert graph.degrees([10, 20], times=3).tolist() == [3, 0]
    assert rows_of(graph.neighbors([])) == []


def test_padding(graph):
    rows = graph.neighbors([20, 50], columns=["weights"])
    padded = rows.pad(2, target=-7)
    assert padded.targets.tolist() == [[10, -7], [-7, -7]]
    assert (padded.counts.tolist(), padded.weights.tolist()) == ([1, 0], [[1, 0], [0, 0]])
    with pytest.raises(gannet.ResourceExhaustedError, match="more than the width 2"):
        graph.neighbors([10]).pad(2)


def test_samples_are_those_of_the_shell(graph, folder, run, build):
    seen = set()
    for seed in range(6):
        flags = f"sample --nodes 10,20 --fanout 2 --seed {seed}".split()
        shell = json.loads(run(build / "bin/gannet", "query", folder, *flags))["neighbors"]
        assert rows_of(graph.sample_neighbors([10, 20], 2, key=gannet.RandomKey(seed))) == shell
        seen.add(str(shell))
    assert len(seen) > 1


def test_strategies_draws_and_walks(graph):
    assert rows_of(graph.sample_neighbors([10], 2, strategy="top-weight")) == [[30, 40]]
    assert rows_of(graph.sample_neighbors([10], 1, strategy="most-recent")) == [[40]]
    ranked = graph.sample_neighbors(
        [50],
        3,
        strategy="page-rank",
        columns=["weights"],
        page_rank=gannet.PageRankOptions(alpha=0.5, epsilon=1e-7),
    )
    assert (rows_of(ranked), ranked.weights.tolist()) == ([[50]], [pytest.approx(1, abs=1e-3)])
    assert set(graph.sample_nodes(200, strategy="weighted-with-replacement")) == {10, 50}
    edges = graph.sample_edges(2, types=[1])
    assert (edges.ids.tolist(), edges.targets.tolist()) == ([[10, 2]] * 2, [40, 40])
    walks = graph.random_walks([20, 50], 5, excluded=[(10, 20), (10, 30)])
    assert (walks.offsets.tolist(), walks.nodes.tolist()) == ([0, 3, 4], [20, 10, 40, 50])


def test_features(graph):
    assert graph.node_features([30, 10]).tolist() == [[4, 5], [0, 1]]
    assert graph.node_features([], "half").shape == (0, 1)
    assert graph.node_features([10], "half").dtype == np.float16
    assert graph.node_features([20], dtype=np.int8).dtype == np.int8
    several = graph.read_node_features([30, 10], ["title", "label", 1])
    assert several["title"] == ["ü", "a"]
    assert (several["label"].tolist(), several[1].tolist()) == ([[-1], [0]], [[2], [0.5]])
    sparse = graph.read_node_features([10], ["features"], sparse=True)["features"]
    assert (sparse.offsets.tolist(), sparse.indices.tolist()) == ([0, 1], [1])
    assert (sparse.values.tolist(), sparse.width) == ([1], 2)
    assert graph.read_edge_features([(20, 0), (10, 1)], ["cost"])["cost"].tolist() == [[4.5], [2.5]]


def test_arrays_are_not_copied(graph):
    out = np.zeros((2, 2))
    assert graph.node_features([20, 50], out=out) is out
    assert out.tolist() == [[2, 3], [8, 9]]
    assert not graph.neighbors([10]).targets.flags.owndata
    assert not gannet.GATQuery(graph)([10]).features.flags.owndata
    nodes = np.array([10, 20])
    assert gannet._inputs.integers("nodes", nodes) is nodes


def test_any_integer_array_serves(graph):
    for nodes in np.uint8([10, 20]), np.array([10, 0, 20])[::2], np.array([10, 20], ">i8"):
        assert graph.degrees(nodes).tolist() == [3, 1]


def test_sub_graph_and_blocks(graph):
    around = gannet.sub_graph(graph, [20], 1)
    assert (around.nodes.tolist(), around.seed_positions.tolist()) == ([10, 20], [1])
    assert around.edges.tolist() == [[0, 0], [0, 1], [1, 0], [1, 1]]

    every = [gannet.ALL_NEIGHBORS] * 2
    found = gannet.sample_blocks(
        graph, [20, 20], every, times=8, weights=True, degrees=True, edge_features=["cost"]
    )
    assert (found.nodes.tolist(), found.seed_positions.tolist()) == ([20, 10, 30, 40], [0, 0])
    assert (found.times.tolist(), found.degrees.tolist()) == ([8] * 4, [1, 2, 0, 0])
    first = found.blocks[0]
    assert first.edge_index().tolist() == [[1, 2, 3], [0, 1, 1]]
    assert (first.weights.tolist(), first.types) == ([1, 3, 2], None)
    assert first.features[0].tolist() == [[4.5], [2.5], [3.5]]


def test_batches(graph):
    query = gannet.GATQuery(graph, hops=1, capacity=gannet.Capacity(2, 5, 4), edge_features="cost")
    batch = query([10], excluded=[(10, 30)])
    assert (batch.num_seeds, batch.num_nodes, batch.degrees) == (1, 3, None)
    assert batch.features.tolist() == [[0, 1], [2, 3], [6, 7], [0, 0], [0, 0]]
    assert batch.input_mask.tolist() == [True, False, False, False, False]
    assert batch.labels.tolist() == [0, -1]
    assert batch.blocks[0].edge_index().tolist() == [[1, 2], [0, 0]]
    assert batch.blocks[0].features[0].tolist() == [[1.5], [3.5], [0], [0]]
    with pytest.raises(gannet.ResourceExhaustedError, match="capacity is 2"):
        query([10, 20, 30])
    sparse = gannet.GATQuery(graph, feature_form="sparse", pad=False)([50]).features
    assert (sparse.values.tolist(), sparse.width) == ([8, 9], 2)
    assert gannet.GATQuery(graph)([]).features.shape == (0, 2)


@pytest.mark.parametrize("capacity", [None, gannet.Capacity(3, 8, 7)])
def test_batches_have_the_graphs_edge_columns_and_times(graph, capacity):
    columns = ["weights", "types", "times"]
    query = gannet.GATQuery(graph, capacity=capacity, pad=bool(capacity), edge_columns=columns)
    batch = query([10, 50], times=4)
    assert batch.times.tolist() == [4] * 5 + [0] * (3 if capacity else 0)
    sampled = gannet.sample_blocks(
        graph, [10, 50], [-1, -1], times=4, weights=True, types=True, edge_times=True
    )
    for block, unpadded in zip(batch.blocks, sampled.blocks, strict=True):
        stored = graph.neighbors(batch.nodes[: block.num_rows], columns=columns, times=4)
        padding = 7 - block.num_edges if capacity else 0
        for name, pad in {"weights": 0, "types": -1, "created": 0, "removed": 0}.items():
            expected = getattr(stored, name).tolist()
            assert expected and getattr(unpadded, name).tolist() == expected
            assert getattr(block, name).tolist() == expected + [pad] * padding


def test_a_batch_has_only_what_was_asked_for(graph):
    batch = gannet.GATQuery(graph, features=None, edge_columns=["types"])([50])
    block = batch.blocks[0]
    assert (batch.times, block.weights, block.created, block.types.size) == (None, None, None, 0)
    assert batch.features.shape == (1, 0)
    assert gannet.GATQuery(graph, degrees=True)([]).degrees.size == 0
    with pytest.raises(gannet.InvalidArgumentError, match="use blocks"):
        gannet.GATQuery(graph, shape="subgraph", edge_columns=["types"])


def test_cora_has_deepgnns_subgraphs(cora):
    graph = gannet.Graph.open(gannet.fetch_dataset("cora", quiet=True))
    around = gannet.sub_graph(graph, [1358], 2)
    assert (len(around.nodes), len(around.edges)) == (426, 1846)
    batch = gannet.GATQuery(graph, shape="subgraph", pad=False)(graph.nodes("train"))
    assert (batch.features.shape, batch.blocks[0].num_edges) == ((1664, 1433), 7068)


@pytest.mark.parametrize(
    ("error", "text", "call"),
    [
        (LookupError, "node 11", lambda g: g.degrees([11])),
        (gannet.NotFoundError, "words", lambda g: g.node_features([10], "words")),
        (gannet.NotFoundError, "nothing", lambda g: g.nodes("nothing")),
        (ValueError, "integers, not float64", lambda g: g.degrees([10.5])),
        (ValueError, "graph.ids", lambda g: g.degrees(["10"])),
        (ValueError, "fit int64", lambda g: g.degrees(np.uint64([2**63]))),
        (ValueError, "one dimension", lambda g: g.degrees([[10]])),
        (ValueError, "not one", lambda g: g.ids("10")),
        (ValueError, "time", lambda g: g.degrees([10, 20], times=[1, 2, 3])),
        (ValueError, r"\(n, 2\)", lambda g: g.degrees([10], excluded=[10, 20])),
        (ValueError, "columns", lambda g: g.neighbors([10], columns=["colour"])),
        (ValueError, "top-weight", lambda g: g.sample_neighbors([10], 1, strategy="best")),
        (ValueError, "RandomKey", lambda g: g.sample_neighbors([10], 1, key=3)),
        (ValueError, "negative", lambda g: g.sample_nodes(1, key=gannet.RandomKey(-1))),
        (ValueError, "strings", lambda g: g.node_features([10], "title")),
        (ValueError, "complex64", lambda g: g.node_features([10], dtype=np.complex64)),
        (ValueError, "byte order", lambda g: g.node_features([10], dtype=">f4")),
        (ValueError, "shape", lambda g: g.node_features([10], out=np.zeros((2, 1)))),
        (ValueError, "contiguous", lambda g: g.node_features([10, 20], out=np.zeros((2, 2)).T)),
        (ValueError, "use blocks", lambda g: gannet.GATQuery(g, shape="subgraph", fanouts=[2])),
    ],
)
def test_a_wrong_call_names_its_cause(graph, error, text, call):
    with pytest.raises(error, match=text) as raised:
        call(graph)
    assert isinstance(raised.value, gannet.Error)
