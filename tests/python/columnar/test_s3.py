"""Imports from moto, an S3 server that runs in this process, on loopback."""

import os
import socket
import threading
from pathlib import Path

import boto3
import numpy as np
import pandas as pd
import pytest
from moto import settings
from moto.server import DomainDispatcherApplication, create_backend_app
from werkzeug.serving import make_server

EDGES = pd.DataFrame({"source": [0, 1, 2], "target": [1, 2, 0], "year": [2023, 2024, 2024]})


class Bucket:
    """The bucket "data". It counts the bytes that the server sends."""

    def __init__(self):
        self.sent = 0
        self.moto = DomainDispatcherApplication(create_backend_app)
        self.server = make_server("127.0.0.1", 0, self.answer, threaded=True)
        self.url = f"http://127.0.0.1:{self.server.server_port}"

    def answer(self, request, start):
        for piece in self.moto(request, start):
            self.sent += len(piece)
            yield piece

    def put(self, key, content):
        boto3.client("s3", endpoint_url=self.url).put_object(Bucket="data", Key=key, Body=content)
        return f"s3://data/{key}"


@pytest.fixture(scope="module")
def bucket():
    bucket = Bucket()
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith("AWS_") or name.lower().endswith("_proxy"):
                patch.delenv(name)
        # With all of these, the SDKs ask nothing but the server.
        patch.setenv("AWS_ACCESS_KEY_ID", "test")
        patch.setenv("AWS_SECRET_ACCESS_KEY", "test")
        patch.setenv("AWS_DEFAULT_REGION", "us-east-1")
        patch.setenv("AWS_ENDPOINT_URL", bucket.url)
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        patch.setenv("AWS_CONFIG_FILE", os.devnull)
        patch.setenv("AWS_SHARED_CREDENTIALS_FILE", os.devnull)
        threading.Thread(target=bucket.server.serve_forever, daemon=True).start()
        boto3.client("s3", endpoint_url=bucket.url).create_bucket(Bucket="data")
        yield bucket
        bucket.server.shutdown()


def test_objects_of_every_format(gannet, bucket):
    EDGES.to_parquet("edges.parquet")
    EDGES.to_feather("edges.feather")
    EDGES.to_csv("edges.csv.gz", index=False)
    np.save("features.npy", np.eye(3))
    features = bucket.put("a b/x.npy", Path("features.npy").read_bytes())
    expected = gannet.files("--edges", "edges.csv.gz", "--features", "features.npy")
    for name in ["edges.parquet", "edges.feather", "edges.csv.gz"]:
        edges = bucket.put(f"formats/{name}", Path(name).read_bytes())
        assert gannet.files("--edges", edges, "--features", features) == expected


def test_arrow_adds_nothing_to_the_summary(gannet, bucket):
    edges = bucket.put("last.csv", EDGES.to_csv(index=False).encode())
    done = gannet.run("import", "--edges", edges, "-o", "graph")
    assert done.returncode == 0
    assert "arrow" not in done.stdout + done.stderr


def test_prefixes_are_folders(gannet, bucket):
    EDGES.to_parquet("parts", partition_cols=["year"])
    for file in Path("parts").rglob("*.parquet"):
        bucket.put(str(file), file.read_bytes())
    for marker in ["parts/_SUCCESS", "parts/year=2023_$folder$", "parts/empty/", "parts-old/x"]:
        bucket.put(marker, b"")
    expected = gannet.files("--edges", "parts")
    assert gannet.files("--edges", "s3://data/parts") == expected
    assert gannet.files("--edges", "s3://data/parts/") == expected
    assert gannet.info("--edges", "user:rates:item=s3://data/parts/year=2024")["nodes"] == 4
    bucket.put("graph/edges.parquet", EDGES.to_parquet())
    bucket.put("graph/nodes.csv", b"id\n0\n1\n2\n3\n")
    assert gannet.info("s3://data/graph")["nodes"] == 4


@pytest.mark.parametrize("width", [1, 24])
def test_parquet_is_read_by_ranges(gannet, bucket, width):
    """The wider table's row group is too large to fetch at once."""
    random = np.random.default_rng(0)
    rows = 100_000
    frame = pd.DataFrame({f"x{i}": random.random(rows) for i in range(width)})
    frame["id"] = range(rows)
    frame["blob"] = [random.bytes(200) for _ in range(rows)]
    frame.to_parquet("nodes")
    nodes = bucket.put("wide", Path("nodes").read_bytes())
    flags = ["--edges", "chain.csv", "--ignore-columns", "blob"]
    bucket.sent = 0
    assert gannet.files("--nodes", nodes, *flags) == gannet.files("--nodes", "nodes", *flags)
    assert bucket.sent < 3 * len(frame.drop(columns="blob").to_parquet()) + 2**18


def test_what_is_not_there_is_named(gannet, bucket):
    assert "there is no object at or under s3://data/nothing" in gannet.refusal("s3://data/nothing")
    for path in ["s3://absent/key", "s3://absent"]:
        assert f"the bucket of {path} does not exist" in gannet.refusal(path)
    assert "s3://BUCKET/KEY" in gannet.refusal("s3://")
    assert "secret" not in gannet.refusal("s3://key:secret@data/x")
    assert "no rows" in gannet.refusal(bucket.put("empty.csv", b""))
    cut = bucket.put("cut", EDGES.to_parquet()[:-9])
    assert "s3://data/cut cannot be read as Parquet" in gannet.refusal(cut)


def test_a_refused_key_is_explained(gannet, bucket, monkeypatch):
    edges = bucket.put("private", EDGES.to_parquet())
    monkeypatch.setattr(settings, "INITIAL_NO_AUTH_ACTION_COUNT", 0)
    for path in [edges, "s3://data/"]:
        assert f"access to {path} was denied; check AWS_ACCESS_KEY_ID" in gannet.refusal(path)


def test_no_server_is_explained(gannet, bucket, monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}"
        monkeypatch.setenv("AWS_ENDPOINT_URL", url)
        assert f"cannot reach {url} for s3://data/x" in gannet.refusal("s3://data/x")
