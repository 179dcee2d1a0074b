"""Finds Gannet's programs in the installed wheels. It is also the command `gannet`."""

import importlib.util
import os
import signal
import sys
from pathlib import Path

_NEED_LIBTORCH = {"train", "tune", "eval", "predict", "explain"}
HOW_TO_GET_THE_TRAINER = "needs the package gannet-train, which is not installed"


def folder_of(package: str) -> Path | None:
    """Without importing it."""
    found = importlib.util.find_spec(package)
    return Path(found.origin).parent if found and found.origin else None


def program_for(command: str) -> Path | None:
    """The trainer's wheel has a `gannet` of its own, which knows the trainer beside it."""
    if folder := folder_of("gannet_train"):
        return folder / "bin" / "gannet"
    return None if command in _NEED_LIBTORCH else Path(__file__).parent / "bin" / "gannet"


def environment() -> dict[str, str]:
    """Lets the programs find the libraries of torch and pyarrow, wherever those are installed."""
    folders = []
    if torch := folder_of("torch"):
        folders += [torch / "lib", *sorted(torch.parent.glob("nvidia/*/lib"))]
    if pyarrow := folder_of("pyarrow"):
        folders.append(pyarrow)
    paths = filter(None, [*map(str, folders), os.environ.get("LD_LIBRARY_PATH")])
    return {**os.environ, "LD_LIBRARY_PATH": ":".join(paths)}


def main() -> None:
    command = sys.argv[1] if len(sys.argv) > 1 else ""
    program = program_for(command)
    if program is None:
        sys.exit(f"gannet: {command} {HOW_TO_GET_THE_TRAINER}")
    # Python ignores these two, and the program would inherit that.
    for number in [signal.SIGPIPE, signal.SIGXFSZ]:
        signal.signal(number, signal.SIG_DFL)
    os.execve(program, [str(program), *sys.argv[1:]], environment())
