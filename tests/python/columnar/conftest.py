import itertools
import json
import os
import subprocess
from pathlib import Path

import pytest


class Gannet:
    """The real program. It runs in the test's own folder."""

    def __init__(self, program):
        self.program = program
        self.outputs = (f"graph-{i}" for i in itertools.count())

    def run(self, *arguments):
        command = [self.program, *map(str, arguments)]
        return subprocess.run(command, capture_output=True, errors="replace", timeout=300)

    def output(self, *arguments):
        done = self.run(*arguments)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def store(self, *flags):
        graph = next(self.outputs)
        self.summary = self.output("import", *flags, "-o", graph)
        return graph

    def info(self, *flags):
        return json.loads(self.output("info", self.store(*flags), "--json"))

    def files(self, *flags):
        """All that an import stores, but for the flags that its manifest keeps for updates."""
        graph = Path(self.store(*flags))
        stored = [path for path in graph.rglob("*") if path.is_file()]
        assert stored
        files = {str(path.relative_to(graph)): path.read_bytes() for path in stored}
        files["manifest.gannet"] = json.loads(self.output("info", graph, "--json"))["identity"]
        return files

    def refusal(self, *flags):
        graph = next(self.outputs)
        done = self.run("import", *flags, "-o", graph)
        assert 0 < done.returncode < 126, done.stdout + done.stderr
        assert not Path(graph).exists()
        return done.stderr


@pytest.fixture
def gannet(build, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("chain.csv").write_text("source,target\n0,1\n1,2\n")
    return Gannet(build / "bin/gannet")


@pytest.fixture
def samples():
    if "GANNET_SAMPLES" not in os.environ:
        pytest.skip("GANNET_SAMPLES does not name a folder of samples")
    return Path(os.environ["GANNET_SAMPLES"])
