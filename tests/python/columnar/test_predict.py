"""`gannet predict` writes as Parquet what it writes as CSV."""

from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest


@pytest.fixture
def trained(gannet):
    if not gannet.program.with_name("gannet-train").exists():
        pytest.skip("this build has no LibTorch")

    def train(ids, labels, *flags):
        pd.DataFrame({"id": ids, "x": range(len(ids)), "label": labels}).to_parquet("nodes")
        pd.DataFrame({"source": ids, "target": ids[1:] + ids[:1]}).to_parquet("edges")
        graph = gannet.store("--nodes", "nodes", "--edges", "edges", "--undirected", *flags)
        gannet.output("train", graph, "-o", "run", "--epochs", "2", "--model", "gat")
        return ["predict", "run", graph]

    return train


def test_every_output_has_the_columns_and_values_of_its_csv(gannet, trained):
    predict = trained(list(range(30)), ["a", "b", "c"] * 10)
    for ending in ["csv", "parquet"]:
        others = ["--embeddings", f"e.{ending}", "--attention", f"a.{ending}"]
        gannet.output(*predict, "-o", f"p.{ending}", *others)
    for stem in "pea":
        pd.testing.assert_frame_equal(
            pd.read_parquet(f"{stem}.parquet"), pd.read_csv(f"{stem}.csv"), check_dtype=False
        )
    assert pq.read_schema("p.parquet").types[:3] == [pa.int64(), pa.string(), pa.float32()]

    before = Path("p.parquet").read_bytes()
    assert "--force" in gannet.run(*predict, "-o", "p.parquet", "--split", "test").stderr
    assert Path("p.parquet").read_bytes() == before
    gannet.output(*predict, "-o", "p.csv", "--format", "parquet", "--force")
    assert Path("p.csv").read_bytes() == before


def test_names_stay_as_they_are_and_classes_are_lists(gannet, trained):
    names = [f"=n{i:02}" for i in range(30)]
    predict = trained(names, [["a"], ["a", "b"], ["c"]] * 10, "--label-separator", "|")
    gannet.output(*predict, "-o", "p.parquet")
    rows = pq.read_table("p.parquet").to_pylist()
    assert [row["id"] for row in rows] == names
    for row in rows:
        assert row["classes"] == [name for name in "abc" if row[f"p_{name}"] > 0.5]
