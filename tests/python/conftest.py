import os
import re
import subprocess
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def root():
    return Path(__file__).resolve().parents[2]


@pytest.fixture(scope="session")
def build():
    return Path(os.environ["GANNET_BUILD"])


@pytest.fixture
def cora(monkeypatch, tmp_path_factory):
    """Lets "cora" be made from the samples, in a cache of the tests' own.

    Without samples it comes from the user's cache, where `./run cora` and `./run test` put it.
    """
    if samples := os.environ.get("GANNET_SAMPLES"):
        monkeypatch.setenv("GANNET_DATA", samples)
        monkeypatch.setenv("GANNET_CACHE", str(tmp_path_factory.getbasetemp() / "cache"))


class Output(str):
    def figure(self, name):
        """The number after the last `name`."""
        found = re.findall(rf"{name} +([0-9.]+)", self)
        assert found, self
        return float(found[-1])


@pytest.fixture(scope="session")
def run():
    def output_of(*command, **options):
        done = subprocess.run(command, capture_output=True, text=True, timeout=1500, **options)
        assert done.returncode == 0, done.stdout + done.stderr
        return Output(done.stdout)

    return output_of
