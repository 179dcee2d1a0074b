"""Folders of parts, damaged and huge files, the samples, and the plug-in's absence."""

import gzip
import random
import re
import shutil
import subprocess
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyarrow import feather

CHAIN = pa.table({"source": [0, 1], "target": [1, 2]})


def write_parts(folder, *parts):
    Path(folder).mkdir()
    for number, columns in enumerate(parts):
        pq.write_table(pa.table(columns), f"{folder}/part-{number}.parquet")
    Path(folder, "_SUCCESS").touch()
    return folder


def test_node_parts_are_joined_by_name(gannet):
    write_parts(
        "nodes",
        {"id": pa.array([], pa.int64())},
        {"id": [0], "age": [30], "city": [None]},
        {"city": ["Oslo"], "age": [1.5], "id": pa.array([1], pa.int32())},
        {"id": [2], "vector": [[1.0, 2.0]]},
    )
    Path("nodes.csv").write_text('id,age,city,vector\n0,30,,\n1,1.5,Oslo,\n2,,,"[1, 2]"\n')
    expected = gannet.files("--nodes", "nodes.csv", "--edges", "chain.csv")
    assert gannet.files("--nodes", "nodes", "--edges", "chain.csv") == expected
    assert 'some parts lack "age", "city", "vector"' in gannet.summary


def test_parts_that_do_not_fit_are_refused(gannet):
    ends = {"source": [0], "target": [1]}
    write_parts("edges", ends, {**ends, "weight": [2]})
    assert 'only one of them has "weight"' in gannet.refusal("--edges", "edges")
    assert gannet.info("--edges", "edges", "--ignore-columns", "weight")["nodes"] == 2
    write_parts("kinds", {**ends, "x": [1]}, {**ends, "x": [[1]]})
    assert "and int64 in an earlier part" in gannet.refusal("--edges", "kinds")
    write_parts("nodes", {"id": [0, 1], "x": [1, 2]}, {"x": [3]})
    assert 'lacks column 1 ("id")' in gannet.refusal("--nodes", "nodes", "--edges", "chain.csv")
    Path(write_parts("cut", ends), "part-1.parquet").touch()
    assert "part-1.parquet is not a Parquet or Arrow file" in gannet.refusal("--edges", "cut")
    Path(write_parts("delta", ends), "_delta_log").mkdir()
    assert "Delta Lake" in gannet.refusal("--edges", "delta")
    Path(write_parts("hudi", ends), ".hoodie").mkdir()
    assert "Hudi" in gannet.refusal("--edges", "hudi")


def test_slices_of_one_frame_keep_its_index(gannet):
    frame = pd.DataFrame({"age": [30.5, 40, 50]})
    frame.to_csv("nodes.csv")
    write_parts("nodes", frame.iloc[:2], frame.iloc[2:])
    expected = gannet.files("--nodes", "nodes.csv", "--edges", "chain.csv")
    assert gannet.files("--nodes", "nodes", "--edges", "chain.csv") == expected


def test_hive_folders_are_columns(gannet):
    frame = pd.DataFrame({"id": [0, 1, 2], "_year": [2023, 2024, 2024], "city": ["a/b", "c", None]})
    frame.to_csv("nodes.csv", index=False)
    frame.to_parquet("run=1/nodes", partition_cols=["_year", "city"])
    expected = gannet.files("--nodes", "nodes.csv", "--edges", "chain.csv")
    assert gannet.files("--nodes", "./run=1/nodes", "--edges", "chain.csv") == expected


def test_a_file_is_known_by_its_bytes_wherever_it_lies(gannet):
    expected = gannet.files("chain.csv")
    Path("folder").mkdir()
    pq.write_table(CHAIN, "folder/edges.csv", compression="zstd")
    Path("packed").write_bytes(gzip.compress(Path("folder/edges.csv").read_bytes()))
    pq.write_table(CHAIN.append_column("x", [[b"", b""]]), "extra")
    for flags in [["folder"], ["packed"], [shutil.make_archive("all", "zip", "folder")]]:
        assert gannet.files(*flags) == expected
    assert gannet.files("extra", "--ignore-columns", "3") == expected
    Path("text").write_text("PAR1,PAR2\n0,1\n1,2\n")
    assert gannet.files("text") == expected


def test_a_column_that_is_ignored_is_not_read(gannet):
    pq.write_table(CHAIN.append_column("x", [["a", "b"]]), "edges")
    at = pq.read_metadata("edges").row_group(0).column(2).dictionary_page_offset
    with open("edges", "r+b") as file:
        file.seek(at)
        file.write(b"\xff" * 16)
    assert "may be damaged" in gannet.refusal("edges")
    assert gannet.files("edges", "--ignore-columns", "x") == gannet.files("chain.csv")


@pytest.mark.parametrize("form", ["parquet", "feather"])
def test_damaged_files_never_crash(gannet, form):
    names = pa.array(["a", "b"]).dictionary_encode()
    table = CHAIN.append_column("type", names).append_column("x", [[[1.5, 2], [3, 4]]])
    if form == "parquet":
        pq.write_table(table, "whole", compression="none")
    else:
        feather.write_feather(table, "whole", compression="uncompressed")
    whole = Path("whole").read_bytes()
    for size in [8, len(whole) // 2, len(whole) - 1]:
        Path("cut").write_bytes(whole[:size])
        assert "cut cannot be read as" in gannet.refusal("cut")
    choose = random.Random(0)
    for _ in range(40):
        changed = bytearray(whole)
        changed[choose.randrange(8, len(whole))] = choose.choice([1, 0x7F, 0x80, 0xFF])
        Path("changed").write_bytes(changed)
        done = gannet.run("import", "changed", "-o", "graph", "--force")
        assert done.returncode == 0 or (0 < done.returncode < 126 and "changed" in done.stderr)


@pytest.mark.parametrize("write", [pq.write_table, feather.write_feather])
def test_what_a_file_unpacks_to_is_limited(gannet, write):
    zeros = np.zeros(10**6, np.int64)
    write(pa.table({"source": zeros, "target": zeros}), "rows")
    write(CHAIN.append_column("note", [["x" * 10**7, ""]]), "cell")
    for file in ["rows", "cell"]:
        assert "--max-unpacked" in gannet.refusal(file, "--max-unpacked", "2M")


@pytest.mark.parametrize("form", ["parquet", "feather"])
def test_one_huge_row_group_is_read_within_the_memory(gannet, form):
    rows, width = 40_000, 1000
    values = np.zeros(rows * width)
    values[::997] = 1
    vectors = pa.FixedSizeListArray.from_arrays(values, width)
    table = pa.table({"id": np.arange(rows), "x": vectors})
    if form == "parquet":
        pq.write_table(table, "nodes", row_group_size=rows)
    else:
        feather.write_feather(table, "nodes", chunksize=rows)
    flags = ["--nodes", "nodes", "--edges", "chain.csv", "--memory", "64M", "-o", "graph"]
    most = 0
    with subprocess.Popen([gannet.program, "import", *flags]) as process:
        while process.poll() is None:
            status = Path(f"/proc/{process.pid}/status").read_text()
            most = max([most, *map(int, re.findall(r"RssAnon:\s*(\d+)", status))])
            time.sleep(0.01)
    assert process.returncode == 0
    assert most * 1024 < values.nbytes / 3


def test_the_samples_of_neo4j(gannet, samples):
    cora = samples / "parquet/cora"
    nodes, edges = cora / "cora_nodes.parquet.gzip", cora / "cora_rels.parquet.gzip"
    info = gannet.info(
        "--nodes", nodes, "--edges", edges, "--label-column", "subject", "--undirected"
    )
    assert (info["nodes"], info["edges"]) == (2708, 10556)
    flags = ["--label-column", "genre"]
    for file in sorted((samples / "parquet/imdb").iterdir()):
        flags += ["--edges" if "_in." in file.name else "--nodes", file]
    info = gannet.info(*flags)
    assert (info["nodes"], info["edges"]) == (12772, 18644)


def test_a_missing_plugin_is_explained(gannet):
    pq.write_table(CHAIN, "edges")
    Path("bin").mkdir()
    gannet.program = Path(shutil.copy(gannet.program, "bin")).absolute()
    refusal = gannet.refusal("edges")
    assert "edges is a Parquet file, which needs libgannet_arrow.so" in refusal
    assert "./run build" in refusal
