"""Runs the programs of an unpacked package for the steps of the GPU check."""

import json
import os
import signal
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from harness import CACHE

Command = Sequence[str | Path]


class FailedError(Exception):
    pass


class SkippedError(Exception):
    pass


def require(condition: bool, problem: str) -> None:
    if not condition:
        raise FailedError(problem)


class Machine:
    def __init__(self, package: Path, libraries: str, folder: Path, rehearse: bool) -> None:
        self.programs = package / "bin"
        self.cora = package / "share" / "gannet" / "cora"
        self.folder = folder
        self.device = "cpu" if rehearse else "cuda"
        self.deadline = 0.0
        self.paths = 0
        # A peer keeps the libraries of its own environment.
        self.peer_variables = {"LD_LIBRARY_PATH": os.environ.get("LD_LIBRARY_PATH", "")}
        paths = filter(None, [libraries, os.environ.get("LD_LIBRARY_PATH")])
        os.environ.update(LD_LIBRARY_PATH=":".join(paths), GANNET_TEST_DEVICE=self.device)

    def log(self, text: str) -> None:
        with (self.folder / "log.txt").open("a") as file:
            print(text, file=file)

    @contextmanager
    def started(
        self, command: Command, merge_errors: bool = False, **variables: str
    ) -> Iterator[subprocess.Popen[str]]:
        """If it still runs when the block is left, it and its children are ended."""
        self.log("$ " + " ".join([*(f"{k}={v}" for k, v in variables.items()), *map(str, command)]))
        with (
            (self.folder / "log.txt").open("a") as log,
            subprocess.Popen(
                command,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT if merge_errors else log,
                env={**os.environ, **variables},
                text=True,
                errors="replace",
                start_new_session=True,
            ) as process,
        ):
            try:
                yield process
            finally:
                if process.poll() is None:
                    os.killpg(process.pid, signal.SIGKILL)
                    self.log(process.communicate()[0])

    def finish(self, process: subprocess.Popen[str]) -> str:
        """Waits for its output until the step's deadline."""
        output = process.communicate(timeout=self.deadline - time.monotonic())[0]
        self.log(output)
        return output

    def run(self, command: Command, **variables: str) -> str:
        with self.started(command, False, **variables) as process:
            output = self.finish(process)
        require(process.returncode == 0, f"{Path(command[0]).name} exited {process.returncode}")
        return output

    def result(self, command: Command, **variables: str) -> Any:
        return json.loads(self.run(command, **variables).splitlines()[-1])

    def new_path(self) -> Path:
        self.paths += 1
        return CACHE / f"made-{self.paths}"

    def train_command(self, graph: Path, run: Path, flags: Sequence[str]) -> Command:
        """The flags may name another device."""
        device = [] if "--device" in flags else ["--device", self.device]
        return [self.programs / "gannet", "train", graph, "-o", run, *device, *flags]

    def skip_in_rehearsal(self) -> None:
        if self.device == "cpu":
            raise SkippedError("a rehearsal has no GPU")

    def gpus(self) -> list[str]:
        self.skip_in_rehearsal()
        query = ["nvidia-smi", "--query-gpu=name,driver_version", "--format=csv,noheader"]
        return self.run(query).splitlines()
