import json

import numpy as np
import pandas as pd
import pytest
import scipy.sparse

import gannet


@pytest.fixture
def path(tmp_path):
    return tmp_path / "graph"


@pytest.mark.parametrize("seed", range(10))
def test_random_graphs_come_back_as_they_went_in(path, seed):
    random = np.random.default_rng(seed)
    nodes = np.unique(random.integers(-(2**63), 2**63 - 1, random.integers(1, 40)))
    random.shuffle(nodes)
    sources, targets = random.choice(nodes, (2, random.integers(0, 200)))
    dtype = random.choice(["int8", "uint16", ">i4", "uint64", "float16", ">f4", "float64", "bool"])
    dense = np.asfortranarray(random.integers(0, 2, (len(nodes), 5)).astype(dtype))
    features = {"dense": dense, "sparse": scipy.sparse.coo_array(dense.astype(np.float32))}
    graph = gannet.write_graph(
        path, sources, targets, nodes=nodes, node_features=features, shards=seed % 3 + 1
    )
    gannet.verify_graph(path)
    assert graph.node_feature_info("sparse").kind == "sparse"
    for name in features:
        assert np.array_equal(graph.node_features(nodes, name), dense)
    rows = graph.neighbors(nodes)
    for i, node in enumerate(nodes):
        assert rows.row(i).tolist() == sorted(targets[sources == node])


@pytest.mark.parametrize("modern", [False, True])
def test_from_pandas(path, modern):
    nodes = pd.DataFrame(
        {
            "id": ["007", "7", "é"],
            "a": [1, 2, 3],
            "b": [0.5, 1.5, 2.5],
            "class": ["spam", None, "ham"],
            "kind": ["user", "bot", "user"],
        }
    )
    edges = pd.DataFrame(
        {"from": ["007", "é"], "to": ["7", "7"], "day": pd.to_datetime(["1970-01-02", None])}
    )
    if modern:
        nodes, edges = nodes.convert_dtypes(), edges.convert_dtypes()
    graph = gannet.write_graph(
        path,
        edges["from"],
        edges["to"],
        nodes=nodes["id"],
        node_features={"features": nodes[["a", "b"]]},
        labels=nodes["class"],
        node_types=nodes["kind"],
        splits={"train": nodes["a"] > 1, "test": ["007"]},
        created=edges["day"],
        undirected=True,
    )
    ids = graph.ids(nodes["id"])
    assert graph.node_features(ids).tolist() == [[1, 0.5], [2, 1.5], [3, 2.5]]
    assert graph.node_features(ids, "label").tolist() == [[1], [-1], [0]]
    assert graph.node_feature_info("label").classes == ["ham", "spam"]
    assert (graph.info.node_type_names, graph.node_types(ids).tolist()) == (
        ["bot", "user"],
        [1, 0, 1],
    )
    assert graph.names(graph.nodes("train")) == ["7", "é"]
    assert graph.names(graph.neighbors(ids[1], times=86399).targets) == ["é"]
    assert graph.names(graph.neighbors(ids[1], times=86400).targets) == ["007", "é"]


def test_pygs_arrays_train_with_no_further_flag(path, run, build):
    if not (build / "bin/gannet-train").exists():
        pytest.skip("this build has no LibTorch")
    random = np.random.default_rng(0)
    y = np.arange(300) % 3
    x = np.eye(3, dtype=np.float32)[y] + random.normal(0, 0.2, (300, 3))
    edge_index = np.stack([np.arange(297), np.arange(3, 300)])
    train = np.arange(300) < 200
    graph = gannet.write_graph(
        path,
        *edge_index,
        node_features={"features": x},
        labels=y,
        splits={"train": train, "test": ~train},
        reverse=True,
    )
    assert graph.neighbors([3]).targets.tolist() == [0]
    result = json.loads(run(build / "bin/gannet", "train", path, "--json").splitlines()[-1])
    assert result["test_accuracy"] > 0.9


def test_edges_alone_make_their_nodes(path):
    graph = gannet.write_graph(path, [10, 10], [500, 500], edge_weights=[1, 2], merge="sum")
    assert graph.nodes().tolist() == [10, 500]
    assert graph.neighbors([10], columns=["weights"]).weights.tolist() == [3]


@pytest.mark.parametrize(
    ("labels", "classes", "numbers"),
    [
        (["10", "2", "10"], ["2", "10"], [1, 0, 1]),
        (["10", "2", "a"], ["10", "2", "a"], [0, 1, 2]),
        (["3.0", "3", "003"], ["003", "3"], [1, 1, 0]),
        (["10", "2", "NA"], ["2", "10"], [1, 0, -1]),
        ([3, 7, -1], ["3", "7"], [0, 1, -1]),
        ([-1, 1, 1], ["-1", "1"], [0, 1, 1]),
        ([0.5, 2, 1.125], [], [0.5, 2, 1.125]),
    ],
)
def test_classes_are_numbered_as_import_numbers_them(
    tmp_path, run, build, labels, classes, numbers
):
    written = gannet.write_graph(tmp_path / "written", [0, 1], [1, 2], labels=labels)
    rows = "".join(f"{node},{label}\n" for node, label in enumerate(labels))
    (tmp_path / "nodes.csv").write_text("id,label\n" + rows)
    (tmp_path / "edges.csv").write_text("source,target\n0,1\n1,2\n")
    flags = ["--nodes", "nodes.csv", "--edges", "edges.csv", "-o", "imported"]
    run(build / "bin/gannet", "import", *flags, cwd=tmp_path)
    for graph in written, gannet.Graph.open(tmp_path / "imported"):
        assert graph.node_feature_info("label").classes == classes
        assert graph.node_features([0, 1, 2], "label").ravel().tolist() == numbers


def test_labels_with_gaps_and_with_several_classes(tmp_path):
    def batch_labels(name, labels):
        graph = gannet.write_graph(
            tmp_path / name, [], [], node_features={"features": [1, 2]}, labels=labels
        )
        return gannet.GATQuery(graph, pad=False)([0, 1]).labels.tolist()

    assert batch_labels("nan", [np.nan, 2.0]) == [-1, 0]
    assert batch_labels("none", [None, 1]) == [-1, 0]
    assert batch_labels("several", [[1, 0, 1], [0, 0, 1]]) == [[1, 0, 1], [0, 0, 1]]


BROKEN_ROWS = gannet.SparseRows(np.array([0, 9, 1]), np.array([0]), np.array([1.0]), 2)
WIDE_ROWS = gannet.SparseRows(np.array([0, 1, 1]), np.array([5]), np.array([1.0]), 2)


@pytest.mark.parametrize(
    ("text", "given"),
    [
        ("targets has 2 rows for 1 edges", {"targets": [1, 1]}),
        ("has 3 rows for 2 nodes", {"nodes": [0, 1], "node_features": {"x": [1, 2, 3]}}),
        ("edge_weights has 2 rows", {"edge_weights": [1, 2]}),
        ("created has 0 rows", {"created": []}),
        ("mask of split 'train'", {"nodes": [0, 1], "splits": {"train": [True]}}),
        ("weight", {"edge_weights": [-1]}),
        ("finite|NaN", {"node_features": {"x": [1, np.inf]}}),
        ("must be integers", {"sources": [0.5]}),
        ("must be strings", {"sources": ["a"]}),
        ("node 1", {"nodes": [0]}),
        ("offsets that rise", {"node_features": {"x": BROKEN_ROWS}}),
        ("5", {"node_features": {"x": WIDE_ROWS}}),
        ("whole numbers", {"labels": [0.5, 1], "classes": ["a", "b"]}),
        (r'missing_labels=\["unknown"\].*missing_labels=\[\]', {"labels": ["a", "unknown"]}),
        ('spellings="merge"', {"labels": ["ham", "HAM"]}),
        ('label_kind="number"', {"labels": np.arange(50)}),
        ("classes lacks", {"labels": ["a", "b"], "classes": ["a"]}),
        ("need 3 classes", {"labels": [0, 2], "classes": ["a", "b"]}),
        ("first, sum", {"merge": "mean"}),
    ],
)
def test_bad_input_is_named_and_leaves_no_graph(path, text, given):
    with pytest.raises(gannet.Error, match=text):
        gannet.write_graph(path, **{"sources": [0], "targets": [1], **given})
    assert not path.exists()


def test_a_graph_is_replaced_only_by_force_and_damage_is_found(path):
    gannet.write_graph(path, [0], [1])
    with pytest.raises(FileExistsError, match="force"):
        gannet.write_graph(path, [0], [2])
    shard = path / "shard-0000.gannet"
    shard.write_bytes(shard.read_bytes()[:-1])
    with pytest.raises(gannet.DataLossError):
        gannet.verify_graph(path)


def test_a_frames_column_names_are_part_of_the_content(tmp_path):
    def written(name, features, shards=1):
        given = {"nodes": [0, 1], "node_features": {"features": features}, "shards": shards}
        return gannet.write_graph(tmp_path / name, [0], [1], **given)

    frame = pd.DataFrame({"age": [1.0, 2.0], "spend": [3.0, 4.0]})
    named, plain = written("named", frame), written("plain", frame.to_numpy())
    columns = [gannet.ColumnInfo("age"), gannet.ColumnInfo("spend")]
    assert named.node_feature_info("features").columns == columns
    assert plain.node_feature_info("features").columns == []
    assert plain.fingerprint() != named.fingerprint() == written("two", frame, 2).fingerprint()
