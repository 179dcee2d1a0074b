"""Types by name, missing numbers, and labels and splits as people hold them."""

import pickle

import numpy as np
import pandas as pd
import pytest
import scipy.sparse

import gannet


@pytest.fixture
def path(tmp_path):
    return tmp_path / "graph"


@pytest.fixture
def films(path):
    """Node 0 acted in 1 and directed 2."""
    return gannet.write_graph(
        path,
        [0, 0],
        [1, 2],
        node_types=["person", "film", "film"],
        edge_types=["acted", "directed"],
    )


@pytest.mark.parametrize(
    "types", ["directed", ["directed"], np.array(["directed"]), 1, [1], np.int8([1]), ["1", 1]]
)
def test_every_query_takes_a_types_name_or_number(films, types):
    assert films.degrees([0], edge_types=types).tolist() == [1]
    assert films.neighbors([0], edge_types=types).targets.tolist() == [2]
    assert films.sample_neighbors([0], 5, edge_types=types).targets.tolist() == [2]
    assert films.random_walks([0], 3, edge_types=types).nodes.tolist() == [0, 2]
    assert films.sample_edges(1, types=types).targets.tolist() == [2]
    assert gannet.sub_graph(films, [0], edge_types=types).nodes.tolist() == [0, 2]
    assert gannet.sample_blocks(films, [0], [5], edge_types=types).nodes.tolist() == [0, 2]
    query = gannet.GATQuery(films, features=None, label=None, edge_types=types)
    assert pickle.loads(pickle.dumps(query))([0]).nodes.tolist() == [0, 2]


def test_types_are_looked_up_by_name(films):
    assert (films.node_type("person"), films.edge_type("acted")) == (1, 0)
    assert films.sample_nodes(2, types="person").tolist() == [0, 0]
    with pytest.raises(gannet.NotFoundError, match="it has acted, directed"):
        films.neighbors([0], edge_types=["wrote"])
    with pytest.raises(gannet.InvalidArgumentError, match="must be integers"):
        films.neighbors([0], edge_types=[0.5])


@pytest.mark.parametrize(
    "rows",
    [
        [[1, np.nan], [3, 4]],
        [[1, None], [3, 4]],
        pd.DataFrame({"a": [1, 3], "b": [None, 4]}).convert_dtypes(),
        scipy.sparse.csr_array([[1, np.nan], [3, 4]]),
    ],
)
def test_nan_is_stored_as_missing(path, rows):
    graph = gannet.write_graph(
        path, [0], [1], node_features={"features": rows}, edge_features={"cost": [np.nan]}
    )
    assert graph.node_feature_info("features").missing
    np.testing.assert_equal(graph.node_features([0, 1]), [[1, np.nan], [3, 4]])
    for given, gap in ({}, 0), ({"missing_value": -1}, -1), ({"missing_value": np.nan}, np.nan):
        batch = gannet.GATQuery(graph, label=None, edge_features="cost", hops=1, **given)([0])
        np.testing.assert_equal(batch.features, [[1, gap], [3, 4]])
        np.testing.assert_equal(batch.blocks[0].features[0], [[gap]])


def test_a_label_of_floats_comes_as_floats(path):
    graph = gannet.write_graph(path, [0], [1], node_features={"price": [2.75, 3]})
    query = gannet.GATQuery(graph, features=None, label="price")
    assert query([0, 1]).labels.tolist() == [2.75, 3]
    assert query([]).labels.dtype == np.float32


@pytest.mark.parametrize("dtype", [np.int64, np.uint8, np.float32])
def test_a_mask_may_be_zeros_and_ones(path, dtype):
    splits = {"train": np.array([0, 0, 1, 1], dtype), "test": [1, 0]}
    graph = gannet.write_graph(path, [0], [1], splits=splits)
    assert (graph.nodes("train").tolist(), graph.nodes("test").tolist()) == ([2, 3], [0, 1])


def test_a_mask_of_another_length_is_refused(path):
    with pytest.raises(gannet.InvalidArgumentError, match="mask of split 'train' has 3 rows"):
        gannet.write_graph(path, [0], [1], nodes=range(4), splits={"train": [0, 1, 1]})


@pytest.mark.parametrize(
    ("given", "classes", "stored"),
    [
        ({"labels": [3, 7], "label_kind": "number"}, [], [3, 7]),
        ({"labels": [2.5, None]}, [], [2.5, np.nan]),
        ({"labels": [True, False]}, ["0", "1"], [1, 0]),
        ({"labels": [9.0, 4.0], "missing_labels": [9]}, ["4"], [-1, 0]),
        ({"labels": ["unknown", "a"], "missing_labels": []}, ["a", "unknown"], [1, 0]),
        ({"labels": [2, -1], "classes": range(3)}, ["0", "1", "2"], [2, -1]),
        ({"labels": ["NA", "EU"], "classes": ["NA", "EU"]}, ["NA", "EU"], [0, 1]),
    ],
)
def test_options_say_what_labels_mean(path, given, classes, stored):
    graph = gannet.write_graph(path, [0], [1], **given)
    assert graph.node_feature_info("label").classes == classes
    np.testing.assert_equal(gannet.GATQuery(graph, features=None)([0, 1]).labels, stored)
