"""Runs one of Gannet's commands for a Python caller: its flags, its progress and its errors."""

import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Mapping
from functools import cache
from typing import IO

from gannet import _programs
from gannet._errors import Error, FailedPreconditionError, InvalidArgumentError

_ERROR_LEAD = "gannet: "


def _start(command: str, arguments: list[str], output: IO[str]) -> subprocess.Popen[str]:
    program = _programs.program_for(command)
    if program is None:
        raise FailedPreconditionError(f"gannet.{command} {_programs.HOW_TO_GET_THE_TRAINER}")
    return subprocess.Popen(
        [program, command, *arguments],
        stdin=subprocess.DEVNULL,
        stdout=output,
        stderr=subprocess.PIPE,
        env=_programs.environment(),
        encoding="utf-8",
        errors="replace",
    )


class _Log:
    """Passes a command's lines on, and keeps its error. Progress is redrawn where that shows."""

    def __init__(self, quiet: bool) -> None:
        self.quiet = quiet
        self.redraws = sys.stderr.isatty() or "ipykernel" in sys.modules
        self.bar_width = 0
        self.error = ""

    def follow(self, lines: Iterable[str]) -> None:
        for line in lines:
            if self.error or line.startswith(_ERROR_LEAD):
                self.error += line
            elif not self.quiet:
                self.show(line.rstrip("\n"))

    def show(self, line: str) -> None:
        is_bar = self.redraws and line.startswith(("[#", "[."))
        lead = ("\r" if is_bar else "\n") if self.bar_width else ""
        text = line.ljust(self.bar_width) if is_bar else line + "\n"
        print(lead + text, end="", file=sys.stderr, flush=True)
        self.bar_width = len(line) if is_bar else 0


def run(command: str, arguments: list[str], quiet: bool) -> str:
    """Returns its standard output. On Ctrl-C, the command stops as it would in a terminal."""
    log = _Log(quiet)
    with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as output:
        with _start(command, arguments, output) as process:
            try:
                log.follow(process.stderr or [])
            except KeyboardInterrupt:
                process.send_signal(signal.SIGINT)
                log.follow(process.stderr or [])  # Training saves its step first.
                process.wait()
                raise
        if process.returncode != 0:
            message = log.error.removeprefix(_ERROR_LEAD).strip()
            kind = InvalidArgumentError if process.returncode == 2 else Error
            raise kind(message or f"gannet {command} ended with status {process.returncode}")
        output.seek(0)
        return output.read()


@cache
def _help(command: str) -> str:
    return run(command, ["--help"], quiet=True)


def flags(command: str, options: Mapping[str, object]) -> list[str]:
    """Each value is joined to its flag, so that none can be taken for a flag itself."""
    words = []
    for name, value in options.items():
        flag = name.replace("_", "-")
        if value is True:
            words.append(f"--{flag}")
        elif value is False:
            if f"--no-{flag}" in _help(command):
                words.append(f"--no-{flag}")
            elif f"--{flag} " not in _help(command):
                raise InvalidArgumentError(f"gannet {command} has no flag --{flag}")
        elif isinstance(value, Mapping):
            words += [f"--{flag}={key}={each}" for key, each in value.items()]
        elif isinstance(value, Iterable) and not isinstance(value, str):
            words.append(f"--{flag}={','.join(map(str, value))}")
        elif value is not None:
            words.append(f"--{flag}={value}")
    return words
