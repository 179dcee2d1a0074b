"""Writes a compilation database in which files share precompiled system headers.

    precompile_for_lint.py BUILD OUTPUT JOBS FILE...

clang-tidy spends much of its time parsing LibTorch, GoogleTest and the standard library, once for
each file. A precompiled header here has only headers that every one of its files includes anyway,
and none of ours. So each file is still checked by itself, and a missing #include is still an error.
"""

import json
import os
import re
import shlex
import subprocess
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from itertools import combinations
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
COMPILER = "clang++-22"
# clang-tidy defines __clang_analyzer__, which some headers look at.
AS_CLANG_TIDY = ["-Xclang", "-setup-static-analyzer", "-Wno-ignored-optimization-argument"]
BYTES_A_BIT = 4096
# Precompiling headers costs about as much as parsing them for this many files.
COST_IN_FILES = 1.5

Command = dict[str, Any]  # An entry of compile_commands.json.


@dataclass
class Group:
    """Files with the same flags, and the system headers that they all include."""

    commands: list[Command]
    our_files: set[str]  # The files themselves, and whichever of our headers any includes.
    headers: frozenset[str]
    bits: int  # The same headers, with bits in proportion to their size.


def saving(files: int, bits: int) -> float:
    return max(0, files - COST_IN_FILES) * bits.bit_count()


@cache
def real(path: str) -> str:
    return os.path.realpath(path)


def is_ours(path: str) -> bool:
    return path.startswith(f"{ROOT}/") and not path.startswith(f"{ROOT}/build/")


def shared_flags(command: Command) -> tuple[str, ...]:
    """No system header looks at our own macros, so they need not keep files apart."""
    words = shlex.split(command["command"])
    return tuple(word for word in words[1 : words.index("-o")] if not word.startswith("-DGANNET_"))


def included_files(commands: list[Command], output: Path, jobs: int) -> dict[str, set[str]]:
    """By object file. A source that cannot be scanned is left out, and clang-tidy says why."""
    scanned = [
        command | {"command": f"{command['command']} {shlex.join(AS_CLANG_TIDY)}"}
        for command in commands
    ]
    database = output / "scan.json"
    database.write_text(json.dumps(scanned))
    scan = ["clang-scan-deps-22", f"-compilation-database={database}", "-j", str(jobs)]
    rules = subprocess.run(scan, stdout=subprocess.PIPE, text=True, check=False).stdout
    files = {}
    for rule in rules.replace("\\\n", " ").splitlines():
        target, _, needs = rule.partition(": ")
        files[target] = {
            real(path.replace("\\ ", " ")) for path in re.findall(r"(?:\\ |\S)+", needs)
        }
    return files


def includes_in(text: str) -> set[str]:
    return set(re.findall(r'^#include [<"](.+?)[>"]', text, re.MULTILINE))


def shareable_names(our_files: set[str]) -> list[str]:
    """What our files #include, less whatever follows a #define, which may change its meaning."""
    names: set[str] = set()
    configured: set[str] = set()
    for file in our_files:
        before, _, after = f"\n{Path(file).read_text()}".partition("\n#define ")
        names |= includes_in(before)
        configured |= includes_in(after)
    return sorted(names - configured)


def merged(groups: list[Group]) -> list[Group]:
    """Joins the two groups that gain most by sharing, until no two gain."""

    def gain(pair: tuple[int, int]) -> float:
        first, second = groups[pair[0]], groups[pair[1]]
        together = saving(len(first.commands) + len(second.commands), first.bits & second.bits)
        return together - sum(saving(len(one.commands), one.bits) for one in (first, second))

    while len(groups) > 1 and gain(best := max(combinations(range(len(groups)), 2), key=gain)) > 0:
        second, first = groups.pop(best[1]), groups[best[0]]
        first.commands += second.commands
        first.our_files |= second.our_files
        first.headers &= second.headers
        first.bits &= second.bits
    return groups


def groups_of(commands: list[Command], files: dict[str, set[str]]) -> list[Group]:
    masks: dict[str, int] = {}
    used = 0
    by_flags = defaultdict(list)
    for command in commands:
        words = shlex.split(command["command"])
        needs = files.get(words[words.index("-o") + 1], set())
        headers = frozenset(path for path in needs if not is_ours(path))
        for header in sorted(headers - masks.keys()):
            width = 1 + os.path.getsize(header) // BYTES_A_BIT
            masks[header] = ((1 << width) - 1) << used
            used += width
        bits = sum(masks[header] for header in headers)
        by_flags[shared_flags(command)].append(Group([command], needs - headers, headers, bits))
    groups = [group for alike in by_flags.values() for group in merged(alike)]
    return [group for group in groups if saving(len(group.commands), group.bits) > 0]


@cache
def search_path(flags: tuple[str, ...]) -> list[str]:
    probe = [COMPILER, *flags, *AS_CLANG_TIDY, "-E", "-v", "-xc++", os.devnull]
    report = subprocess.run(probe, capture_output=True, text=True, check=True).stderr
    folders = report.partition("<...> search starts here:\n")[2].partition("End of search")[0]
    return [folder.strip() for folder in folders.splitlines()]


@cache
def resolve(name: str, flags: tuple[str, ...]) -> str | None:
    paths = (f"{folder}/{name}" for folder in search_path(flags))
    return next((real(path) for path in paths if os.path.isfile(path)), None)


def precompile(group: Group, header: Path) -> None:
    flags = shared_flags(group.commands[0])
    shared = [
        name for name in shareable_names(group.our_files) if resolve(name, flags) in group.headers
    ]
    header.write_text("".join(f"#include <{name}>\n" for name in shared))
    result = header.with_suffix(".pch")
    build = [COMPILER, *flags, *AS_CLANG_TIDY, "-fpch-instantiate-templates", "-xc++-header"]
    if subprocess.run([*build, header, "-o", result], check=False).returncode != 0:
        print(f"{header} does not compile, so its files are parsed in full", file=sys.stderr)
        return
    for command in group.commands:
        command["command"] += f" -include-pch {shlex.quote(str(result))}"


def main() -> None:
    build, output, jobs = Path(sys.argv[1]), Path(sys.argv[2]).resolve(), int(sys.argv[3])
    wanted = {real(file) for file in sys.argv[4:]}
    database = json.loads((build / "compile_commands.json").read_text())
    commands = [command for command in database if real(command["file"]) in wanted]
    files = included_files(commands, output, jobs)
    with ThreadPoolExecutor(jobs) as pool:
        tasks = [
            pool.submit(precompile, group, output / f"shared-{number}.h")
            for number, group in enumerate(groups_of(commands, files))
        ]
        for task in tasks:
            task.result()
    (output / "compile_commands.json").write_text(json.dumps(database))


if __name__ == "__main__":
    main()
