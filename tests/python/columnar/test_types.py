"""Each of Arrow's types gives the graph that its text gives."""

import datetime as dt
import uuid
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest


def save(table, path, form="parquet"):
    if form == "parquet":
        pq.write_table(table, path, row_group_size=700)
        return path
    options = pa.ipc.IpcWriteOptions(compression="lz4" if form == "feather" else None)
    new = pa.ipc.new_stream if form == "stream" else pa.ipc.new_file
    with new(path, table.schema, options=options) as writer:
        writer.write_table(table, max_chunksize=700)
    return path


def nodes_with(column, name="x"):
    return pa.table({"id": [0, 1, 2], name: column})


def same_as_text(gannet, table, text, *flags, form="parquet", flag="--nodes"):
    Path("table.csv").write_text(text)
    others = [] if flag == "--edges" else ["--edges", "chain.csv"]
    ours = gannet.files(flag, save(table, "table", form), *others, *flags)
    return ours == gannet.files(flag, "table.csv", *others, *flags)


@pytest.mark.parametrize("form", ["parquet", "file", "feather", "stream"])
def test_frames_give_the_graph_of_their_csv(gannet, form):
    random = np.random.default_rng(0)
    count = 3000
    nodes = pd.DataFrame(
        {
            "user": [f"u{i}" for i in range(count)],
            "age": random.integers(90, size=count),
            "score": np.where(random.random(count) < 0.1, np.nan, random.normal(size=count)),
            "small": random.normal(size=count).astype("float32") * 1e-6,
            "late": [None] * 2000 + [1.5] * 1000,
            "active": random.random(count) < 0.5,
            "city": random.choice(["Oslo", "Rome", "Київ", None], size=count),
            "joined": pd.to_datetime(random.integers(-(10**18), 10**18, size=count)),
            "vector": random.normal(size=(count, 3)).tolist(),
            "tags": [["a", "b", "c"][: 1 + i % 3] for i in range(count)],
            "label": random.random(count) < 0.3,
            "split": random.choice(["train", "val", "test"], size=count),
        }
    )
    edges = pd.DataFrame(
        {
            "source": random.choice(nodes.user, size=5000),
            "target": random.choice(nodes.user, size=5000),
            "weight": random.random(5000),
            "time": pd.to_datetime(random.integers(10**9, size=5000), unit="s", utc=True),
            "type": random.integers(3, size=5000),
            "cost": random.integers(100, size=5000),
        }
    )
    for name, frame in [("nodes", nodes), ("edges", edges)]:
        frame.to_csv(f"{name}.csv", index=False)
        save(pa.Table.from_pandas(frame), name, form)
    from_csv = gannet.files("--nodes", "nodes.csv", "--edges", "edges.csv")
    assert gannet.files("--nodes", "nodes", "--edges", "edges") == from_csv


def test_numbers_of_every_type_keep_their_values(gannet):
    integers = [pa.int8(), pa.int16(), pa.int32(), pa.int64()]
    integers += [pa.uint8(), pa.uint16(), pa.uint32(), pa.uint64()]
    columns = [pa.array([100, None, 7], kind) for kind in [*integers, pa.float32(), pa.float64()]]
    columns.append(pa.array([100, None, 7], pa.float32()).cast(pa.float16()))
    for kind in [pa.decimal32(5, 2), pa.decimal64(12, 3), pa.decimal128(38), pa.decimal256(50, 4)]:
        columns.append(pa.array([Decimal(100), None, Decimal(7)], kind))
    columns.append(pa.array([100, None, 7]).dictionary_encode())
    table = pa.table({"id": [0, 1, 2], **{f"x{i}": column for i, column in enumerate(columns)}})
    lines = [f"{i}" + f",{cell}" * len(columns) for i, cell in enumerate([100, "", 7])]
    text = "\n".join([",".join(table.column_names), *lines])
    for form in ["parquet", "file"]:
        assert same_as_text(gannet, table, text, form=form)


WORDS = ["a b", None, "ü"]
PAIRS = [[1.5, 2], None, [None, -4]]
PAIRS_TEXT = ['"[1.5, 2.0]"', "", '"[nan, -4.0]"']
SETS = [["x", "y"], [], ["y"]]
UUIDS = [uuid.UUID(int=0xABCDEF << 100 | i) for i in range(3)]
SPARK_VECTOR = pa.struct(
    {
        "type": pa.int8(),
        "size": pa.int32(),
        "indices": pa.list_(pa.int32()),
        "values": pa.list_(pa.float64()),
    }
)
BEFORE_1970 = ["1969-12-31 23:59:59", "", "1970-01-01 00:00:01"]
COLUMNS = {
    "large_string": (pa.array(WORDS, pa.large_string()), ["a b", "", "ü"]),
    "string_view": (pa.array(WORDS, pa.string_view()), ["a b", "", "ü"]),
    "digits": (pa.array(["1", "2.5", None]), ["1", "2.5", ""]),
    "uuid": (pa.array([one.bytes for one in UUIDS], pa.uuid()), UUIDS),
    "null": (pa.nulls(3), ["", "", ""]),
    "bool": (pa.array([True, None, False]), ["True", "", "False"]),
    "uint64": (pa.array([2**64 - 1, 0, 1], pa.uint64()), [2**64 - 1, 0, 1]),
    "date32": (pa.array([dt.date(1960, 2, 29), None, None]), ["1960-02-29", "", ""]),
    "date64": (pa.array([None, None, 86400000], pa.date64()), ["", "", "1970-01-02"]),
    "seconds": (pa.array([-1, None, 1], pa.timestamp("s")), BEFORE_1970),
    "zoned": (pa.array([-1, None, 1999], pa.timestamp("ms", "Asia/Tokyo")), BEFORE_1970),
    "microseconds": (pa.array([-1, None, 10**6], pa.timestamp("us")), BEFORE_1970),
    "list": (pa.array(PAIRS), PAIRS_TEXT),
    "large_list": (pa.array(PAIRS, pa.large_list(pa.float32())), PAIRS_TEXT),
    "fixed_list": (pa.array(PAIRS, pa.list_(pa.float64(), 2)), PAIRS_TEXT),
    "set": (pa.array(SETS), ["\"['x', 'y']\"", "", "['y']"]),
    "spark": (
        pa.array([(0, 3, [2], [5]), None, (1, None, None, [1, 2, 3])], SPARK_VECTOR),
        ['"[0, 0, 5]"', "", '"[1, 2, 3]"'],
    ),
}


@pytest.mark.parametrize("form", ["parquet", "stream"])
@pytest.mark.parametrize("case", COLUMNS)
def test_a_column_means_what_its_text_means(gannet, case, form):
    column, cells = COLUMNS[case]
    text = "id,x\n" + "".join(f"{i},{cell}\n" for i, cell in enumerate(cells))
    assert same_as_text(gannet, nodes_with(column), text, form=form)


@pytest.mark.parametrize("form", ["parquet", "stream"])
@pytest.mark.parametrize(
    ("column", "kind", "text"),
    [
        (pa.array(["10", None, "7"]).dictionary_encode(), "category", "0,10\n1,\n2,7\n"),
        (pa.array([[10, 7], None, [7]]), "set", "0,10|7\n1,\n2,7\n"),
    ],
)
def test_a_file_declares_categories_and_sets(gannet, column, kind, text, form):
    Path("nodes.csv").write_text("id,x\n" + text)
    edges = ["--edges", "chain.csv"]
    told = gannet.files("--nodes", "nodes.csv", *edges, "--column-kinds", f"x={kind}")
    assert gannet.files("--nodes", save(nodes_with(column), "nodes", form), *edges) == told


@pytest.mark.parametrize(
    ("ids", "cells"),
    [
        (pa.array([1.0, 2.0]), ["1.0", "2.0"]),
        (pa.array(["007", "7"]), ["007", "7"]),
        (pa.array([2**64 - 1, 1], pa.uint64()), [2**64 - 1, 1]),
        (pa.array([Decimal(10**30), Decimal(-1)]), [10**30, -1]),
        (pa.array(["ann", "bob"]).dictionary_encode(), ["ann", "bob"]),
    ],
)
def test_ids_of_any_type(gannet, ids, cells):
    table = pa.table({"source": ids, "target": ids[::-1]})
    text = "source,target\n{0},{1}\n{1},{0}\n".format(*cells)
    assert same_as_text(gannet, table, text, flag="--edges")


def test_a_list_of_classes_is_a_label(gannet):
    table = nodes_with(pa.array([["x", "y"], None, ["y"]]), "label")
    assert same_as_text(gannet, table, "id,label\n0,x|y\n1,\n2,y\n", "--label-separator", "|")
    assert "--label-separator" in gannet.refusal("--nodes", "table", "--edges", "chain.csv")


def test_lists_that_differ_late_are_refused_by_row_or_are_sets(gannet):
    save(pa.table({"id": range(1501), "x": [[1, 2]] * 1500 + [[3]]}), "nodes")
    flags = ["--nodes", "nodes", "--edges", "chain.csv"]
    assert 'nodes, row 1500, column 2 ("x"): node 1500: "[3]" has 1 item' in gannet.refusal(*flags)
    gannet.store(*flags, "--column-kinds", "x=set")


@pytest.mark.parametrize(
    "index",
    [
        pd.Index([2, 0, 1]),
        pd.Index([2, 0, 1], name="user"),
        pd.RangeIndex(3, name="user"),
        pd.RangeIndex(2, -1, -1),
    ],
)
def test_the_index_of_pandas_comes_first(gannet, index):
    frame = pd.DataFrame({"age": [30, 40, 50], "label": ["x", "y", "x"]}, index=index)
    assert same_as_text(gannet, pa.Table.from_pandas(frame), frame.to_csv())


@pytest.mark.parametrize("value", [b"\0", {"a": 1}, dt.timedelta(1), [[1]], [dt.date.min]])
def test_other_types_are_refused_by_name_unless_ignored(gannet, value):
    flags = ["--nodes", save(nodes_with([value] * 3), "nodes"), "--edges", "chain.csv"]
    refusal = gannet.refusal(*flags)
    assert 'column 2 ("x"): its type' in refusal and "--ignore-columns" in refusal
    assert gannet.info(*flags, "--ignore-columns", "x")["nodes"] == 3


def test_bad_values_are_refused_by_row_and_column(gannet):
    save(pa.table({"source": [1, 2], "target": [2, None]}), "edges")
    assert 'row 1, column 2 ("target"): the id is null' in gannet.refusal("edges")
    flags = ["--nodes", "nodes", "--edges", "chain.csv"]
    save(nodes_with([1, 2, 1e300]), "nodes")
    assert 'row 2, column 2 ("x"): node 2: "1e+300" is infinite' in gannet.refusal(*flags)
    save(nodes_with(pa.array([(0, 3, [3], [5])] * 3, SPARK_VECTOR)), "nodes")
    assert "must be from 0 to 2, got 3" in gannet.refusal(*flags)
