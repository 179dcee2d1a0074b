"""The installed command, and the functions that run it."""

import html
import json
import os
import signal
import subprocess
import sys
import sysconfig
from importlib.metadata import distribution
from pathlib import Path

import numpy as np
import pandas
import pyarrow
import pytest

import gannet

COMMAND = Path(sysconfig.get_path("scripts")) / "gannet"


@pytest.fixture(autouse=True)
def outside_the_checkout(tmp_path, monkeypatch, root):
    assert root not in Path(gannet.__file__).parents
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def tables():
    dice, number = np.random.default_rng(0), np.arange(120)
    ids = np.array([f"n, {each}" for each in number])
    nodes = {"id": ids, "x": (dice.normal(size=120) + number % 2).round(3)}
    nodes["label"] = np.where(number % 2, "odd", "even")
    edges = {"source": ids, "target": ids[(number + 2) % 120]}
    return pandas.DataFrame(nodes), pandas.DataFrame(edges)


def test_cora_trains_from_the_command_and_from_python_alike(run):
    figures = json.loads(run(COMMAND, "train", "cora", "-o", "first", "--json"))
    assert figures["test_accuracy"] > 0.81
    second = gannet.train("cora", "second", workers=2, shards=2, quiet=True)
    assert second.figures["test_accuracy"] == pytest.approx(figures["test_accuracy"], abs=0.02)
    assert "libtorch_cpu" in run(COMMAND, "doctor")


def test_frames_and_arrow_tables_give_what_the_commands_give_for_files(run, tables):
    nodes, edges = tables
    nodes.to_csv("nodes.csv", index=False)
    edges.to_csv("edges.csv", index=False)
    run(
        COMMAND, "import", "--nodes", "nodes.csv", "--edges", "edges.csv", "--undirected", "-o", "g"
    )
    flags = ["--epochs", "20", "--fanouts", "3,2", "--no-baselines"]
    figures = json.loads(run(COMMAND, "train", "g", "-o", "r", *flags, "--json"))
    run(COMMAND, "predict", "r", "g", "-o", "p.parquet")

    parts = [pyarrow.Table.from_pandas(edges[:50], preserve_index=False), edges[50:]]
    graph = gannet.import_tables("graph", nodes=nodes.set_index("id"), edges=parts, undirected=True)
    assert graph.fingerprint() == gannet.Graph.open("g").fingerprint()
    trained = gannet.train(graph, "run", epochs=20, fanouts=[3, 2], baselines=False, force=False)
    assert trained.figures | {"step_ms": 0} == figures | {"step_ms": 0}
    everyone = gannet.predict(trained, graph)
    pandas.testing.assert_frame_equal(everyone, pandas.read_parquet("p.parquet"))

    Path("token").write_text("secret")
    with gannet.Server("graph", token_file="token") as server:
        served = gannet.Graph.connect(server.address, token_file="token")
        some = gannet.predict(trained, served, nodes=["n, 7", "n, 2"]).set_index("id")
    pandas.testing.assert_frame_equal(some, everyone.set_index("id").loc[["n, 7", "n, 2"]])
    assert "<h2>Curves</h2>" in html.unescape(trained._repr_html_())


def test_typed_tables_links_and_an_update():
    dice = np.random.default_rng(0)
    buys = pandas.DataFrame(dice.integers(30, size=(300, 2)), columns=["source", "target"])
    relation = ("user", "buys", "item")
    graph = gannet.import_tables("shop", edges={relation: buys.drop_duplicates()}, quiet=True)
    assert sorted(graph.info.node_type_names) == ["item", "user"]
    trained = gannet.train(graph, "run", task="link", epochs=2, quiet=True)
    assert len(gannet.predict(trained, graph, top_k=2)) == 60
    more = {relation: pandas.DataFrame({"source": [99], "target": [1]})}
    assert gannet.import_tables("next", base=graph, edges=more).info.nodes == 61


def test_errors_name_their_cause(tables):
    nodes, edges = tables
    with pytest.raises(gannet.Error, match='"n, 0"'):
        gannet.import_tables("graph", nodes=nodes[1:], edges=edges)
    for value in [3, True, False]:
        with pytest.raises(ValueError, match="--epox"):
            gannet.train("cora", "run", epox=value)


@pytest.mark.parametrize("whole_group", [False, True])
def test_ctrl_c_saves_the_step_and_then_interrupts(whole_group):
    # A shell's background job starts with the signal ignored.
    script = """
import gannet, signal
signal.signal(signal.SIGINT, signal.default_int_handler)
gannet.train("cora", "run", epochs=50_000, patience=0)"""
    with subprocess.Popen(
        [sys.executable, "-c", script], stderr=subprocess.PIPE, text=True, start_new_session=True
    ) as process:
        assert any("] epoch" in line for line in process.stderr)
        (os.killpg if whole_group else os.kill)(process.pid, signal.SIGINT)
        rest = process.stderr.read()
    assert "saved step" in rest and rest.endswith("KeyboardInterrupt\n")
    epochs = Path("run/metrics.jsonl").read_text().count("\n") + 2
    assert gannet.train("cora", "run", resume=True, epochs=epochs).figures["epochs"] == epochs


def test_a_notebook_redraws_the_progress_on_one_line(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "ipykernel", None)
    gannet.train("cora", "run", epochs=5)
    assert "\r[####################] epoch 5" in capsys.readouterr().err


def test_the_graph_wheel_alone_imports_and_serves_and_says_what_training_needs(run, tmp_path):
    run(sys.executable, "-m", "venv", "--without-pip", "alone")
    (packages,) = tmp_path.glob("alone/lib/*/site-packages")
    for name in ["gannet-graph", "numpy"]:
        wheel = distribution(name)
        for top in {file.parts[0] for file in wheel.files} - {".."}:
            (packages / top).symlink_to(wheel.locate_file(top))
    assert not any("torch" in need for need in distribution("gannet-graph").requires)
    command = [tmp_path / "alone/bin/python", COMMAND]
    run(*command, "import", "cora", "-o", "graph")
    serve = [*command, "serve", "graph", "--listen", "127.0.0.1:0"]
    with subprocess.Popen(serve, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert gannet.Graph.connect(server.stdout.readline().split()[-1]).info.nodes == 2708
        finally:
            server.terminate()
    assert server.returncode == 0
    refused = subprocess.run([*command, "train", "graph"], capture_output=True, text=True)
    assert refused.returncode == 1 and "needs the package gannet-train" in refused.stderr


def test_ray_may_be_imported_first(run):
    script = """
import ray, gannet, gannet.nn
with gannet.Server(gannet.fetch_dataset("cora")) as server:
    print(gannet.Graph.connect(server.address).info.nodes)"""
    assert run(sys.executable, "-c", script) == "2708\n"
