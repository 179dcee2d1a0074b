"""./run python-examples runs these."""

import sys

import gannet


def test_ray_reaches_the_tutorials_result(run, root, tmp_path):
    output = run(sys.executable, root / "examples/python/ray_cora.py", cwd=tmp_path)
    print(output)
    assert output.figure("train accuracy") >= 0.86
    assert output.figure("train loss") <= 0.66
    assert list(tmp_path.glob("runs/**/gat.pt"))


def test_pyg_learns_from_sampled_batches(run, root, tmp_path):
    output = run(sys.executable, root / "examples/python/pyg_sampled.py", cwd=tmp_path)
    print(output)
    assert output.figure("test accuracy") >= 0.77


def test_lightning_trains_on_two_processes_against_a_server(run, root, tmp_path):
    with gannet.Server(gannet.fetch_dataset("cora")) as server:
        example = root / "examples/python/lightning_cora.py"
        output = run(sys.executable, example, server.address, cwd=tmp_path)
    print(output)
    assert output.figure("test accuracy") >= 0.78
