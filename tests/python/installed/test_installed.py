"""Installs Gannet, and builds and runs the examples as an outside project."""

import itertools
import os
import re
import shutil
import socket
import subprocess

import pytest


@pytest.fixture(scope="module")
def prefix(run, build):
    """It is moved after installing, so nothing can depend on where it was put."""
    first, second = build / "outside/first", build / "outside/prefix"
    shutil.rmtree(build / "outside", ignore_errors=True)
    run("cmake", "--install", build, "--prefix", first)
    return first.rename(second)


@pytest.fixture(scope="module")
def configure(root, prefix):
    def command(folder, *flags, source=root / "examples"):
        cache = ["-DCMAKE_CXX_COMPILER_LAUNCHER=ccache"] if shutil.which("ccache") else []
        found = f"-DCMAKE_PREFIX_PATH={prefix}"
        return ["cmake", "-GNinja", "-S", source, "-B", folder, found, *cache, *flags]

    return command


@pytest.fixture(scope="module")
def examples(run, configure, prefix):
    folder = prefix.with_name("examples")
    run(*configure(folder, "-DCMAKE_CXX_FLAGS=-Wall -Wshadow -Werror"))
    run("cmake", "--build", folder, "--parallel", "2")
    return folder


@pytest.fixture
def example(run, examples, tmp_path):
    return lambda name, *arguments: run(examples / name, *arguments, cwd=tmp_path)


@pytest.fixture(scope="module")
def torchrun(run, root):
    python = run(root / "tests/training/python.sh").splitlines()[-1]

    def command(program):
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        flags = f"--master-addr=127.0.0.1 --master-port={port} --nproc-per-node=2 --no-python"
        launcher = [python, root / "tests/training/torchrun_on_loopback.py", *flags.split()]
        return ["env", "GLOO_SOCKET_IFNAME=lo", *launcher, program]

    return command


def test_nothing_installed_looks_into_the_checkout(run, prefix, root):
    for file in [*prefix.glob("bin/*"), *prefix.glob("lib/*.so")]:
        assert str(root) not in run("readelf", "--dynamic", file), file
    for file in prefix.glob("lib/cmake/Gannet/*"):
        assert str(root) not in file.read_text(), file


def test_the_graph_side_needs_no_libtorch(run, prefix, examples):
    libraries = [prefix / f"lib/libgannet_{name}.so" for name in ("core", "graph")]
    for file in prefix / "bin/gannet", *libraries, examples / "temporal":
        assert "torch" not in run("ldd", file)


def test_the_layers_need_no_grpc_or_gloo(run, prefix):
    library = prefix / "lib/libgannet_layers.so"
    assert not re.search(r"lib(grpc|gloo|gannet_graph|gannet_nn)", run("ldd", library))
    # Gloo is inside LibTorch, so only the symbols can show that it is used.
    symbols = run("nm", "--dynamic", "--demangle", library)
    assert not re.search(r"\b(grpc|gloo|c10d)::", symbols)


def test_the_libraries_share_no_state(run, prefix):
    def defined(name):
        symbols = run("nm", "--defined-only", "--demangle", prefix / f"lib/libgannet_{name}.so")
        return set(re.findall(r" T (gannet::.*)", symbols))

    functions = {name: defined(name) for name in ("core", "graph", "layers", "nn")}
    assert any("AllocatePooled" in name for name in functions["core"])
    for first, second in itertools.combinations(functions, 2):
        assert not functions[first] & functions[second], (first, second)


def test_headers_include_only_what_users_have(prefix):
    for header in (prefix / "include/gannet").iterdir():
        for name in re.findall(r'#include [<"](.*)[>"]', header.read_text()):
            assert re.match(r"[a-z_]+$|gannet/|ATen/|c10/|torch/", name), header


def test_another_libtorch_is_refused_by_name(run, configure, tmp_path):
    for name in "lib/libtorch_cpu.so", "lib/libc10.so", "include/ATen/ATen.h":
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.25)\nproject(Mine CXX)\n"
        "find_package(Gannet REQUIRED COMPONENTS ${PART})\n"
    )
    command = configure(tmp_path / "build", f"-DGANNET_LIBTORCH={tmp_path}", source=tmp_path)
    run(*command, "-DPART=graph")
    done = subprocess.run([*command, "-DPART=nn"], capture_output=True, text=True)
    assert done.returncode != 0
    assert "it needs LibTorch 2." in " ".join(done.stderr.split())


def test_the_installed_program_trains_cora_from_any_folder(run, prefix, cora, tmp_path):
    path = {**os.environ, "PATH": f"{prefix / 'bin'}:{os.environ['PATH']}"}
    output = run("gannet", "train", "cora", "--shards", "2", cwd=tmp_path, env=path)
    assert output.figure("test +accuracy") >= 0.81


def test_cora_alone_and_under_torchrun(run, examples, torchrun, cora, tmp_path):
    alone = run(examples / "cora", cwd=tmp_path).figure("test accuracy")
    assert alone >= 0.80
    (tmp_path / "cora.safetensors").unlink()
    together = run(*torchrun(examples / "cora"), cwd=tmp_path)
    assert together.count("test accuracy") == 1
    assert together.figure("test accuracy") == pytest.approx(alone, abs=0.01)


def test_custom_query(example, cora, tmp_path):
    assert example("custom_query").figure("test accuracy") >= 0.78
    assert (tmp_path / "runs/page-rank/report.html").exists()
    assert (tmp_path / "runs/page-rank/checkpoint.safetensors").exists()


def test_custom_layer(example, cora):
    assert example("custom_layer").figure("test accuracy") >= 0.78


def test_custom_layer_attends_to_edge_features_and_writes_predictions(
    run, prefix, example, tmp_path
):
    # All nodes look alike but for two. Each other node has an edge to both, and only the edges'
    # features say which of the two has its class.
    nodes = ["id,label,split,a,b", "0,x,train,1,0", "1,y,train,0,1"]
    edges = ["source,target,same"]
    for node in range(2, 302):
        nodes.append(f"{node},{'xy'[node % 2]},{('train', 'val', 'test')[node % 3]},0,0")
        edges += [f"{node},{other},{int(other == node % 2)}" for other in (0, 1)]
    (tmp_path / "nodes.csv").write_text("\n".join(nodes))
    (tmp_path / "edges.csv").write_text("\n".join(edges))
    tables = ["--nodes", "nodes.csv", "--edges", "edges.csv"]
    run(prefix / "bin/gannet", "import", *tables, "-o", "graph", cwd=tmp_path)

    assert example("custom_layer", "cpu", "graph", "out.csv").figure("test accuracy") >= 0.95
    lines = (tmp_path / "out.csv").read_text().splitlines()
    assert lines[0] == "id,class,probability,p_x,p_y"
    assert [line.split(",")[1] for line in lines[3:7]] == ["x", "y", "x", "y"]
    assert len(lines) == 303


def test_link_prediction(example, cora):
    assert example("link_prediction").figure("test ROC AUC") >= 0.88


def test_temporal(example):
    assert example("temporal").splitlines() == [
        "day 10; kettle: 40; bought:; within two hops: cafe hotel cups",
        "day 20; kettle: 25; bought:; within two hops: cafe hotel cups kettle",
        "day 30; kettle: 25; bought: kettle; within two hops: cafe kettle",
    ]


def test_hosting(example, cora):
    output = example("hosting")
    assert output.figure("GAT test accuracy") >= 0.77
    assert output.figure("GraphSAGE test accuracy") >= 0.75
    assert output.figure("servers left") == 3
