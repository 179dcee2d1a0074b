import os
import shutil
import subprocess
from pathlib import Path

import pytest
from manual import ROOT, SAMPLED, commands

from cluster.network import Network, why_not


def pytest_configure(config):
    config.addinivalue_line("markers", "long: left out of the short form")


@pytest.fixture(scope="session", autouse=True)
def programs():
    python = subprocess.check_output([ROOT / "tests/training/python.sh"], text=True).strip()
    folders = [Path(os.environ["GANNET_BUILD"]) / "bin", os.environ["PATH"], Path(python).parent]
    os.environ["PATH"] = ":".join(map(str, folders))


@pytest.fixture
def network(tmp_path_factory):
    if reason := why_not():
        pytest.skip(reason)
    with Network(tmp_path_factory.mktemp("net")) as network:
        yield network


@pytest.fixture(scope="session")
def graph(tmp_path_factory):
    folder = tmp_path_factory.mktemp("graph") / "graph"
    size = "--nodes 6000 --edges 60000 --features 16 --classes 4 --shards 3"
    subprocess.run(["gannet", "generate", *size.split(), "-o", folder], check=True)
    return folder


@pytest.fixture(scope="session")
def embedded(graph, tmp_path_factory):
    """Trains on the graph's files, with no server and no network."""

    def train(flags):
        run = tmp_path_factory.mktemp("run") / "run"
        command = ["gannet", "train", graph, "-o", run, *SAMPLED.split(), *flags.split()]
        subprocess.run(command, check=True, capture_output=True)
        return run

    return train


@pytest.fixture
def cluster(network, graph):
    """Three servers and two idle trainers, set up as docs/serving.md says."""
    *servers, first, second = network.add("a", "b", "c", "first", "second")
    first.run(commands("serving.md", "-subj /CN=gannet-ca"))
    for host in [*servers, second]:
        for file in ["ca.pem", "token"]:
            shutil.copy(first.folder / file, host.folder)
    secure, *lines = commands("serving.md", "--shard 0,1").splitlines()
    for server in servers:
        first.run(commands("serving.md", "host=a").replace("host=a", f"host={server.name}"))
        for file in ["host.pem", "host.key"]:
            shutil.move(first.folder / file, server.folder)
        (line,) = [line for line in lines if line.endswith(f"# on {server.name}")]
        shards = line.split("--shard ")[1].split()[0].split(",")
        (server.folder / "graph").mkdir()
        for file in graph.iterdir():
            if file.stem == "manifest" or str(int(file.stem.split("-")[1])) in shards:
                shutil.copy(file, server.folder / "graph")
        server.start(f"{secure}\n{line}").wait_for("listening on")
    return network
