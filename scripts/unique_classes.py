"""Fails if two of the C++ files that it is given define a class of one name in one namespace.

The linker would keep one's inline functions for both, which an optimised build may hide.
"""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

# clang-format leaves all three at the start of a line.
OPENING = re.compile(r"namespace ([\w:]*) ?\{")
CLOSING = re.compile(r"\}  // namespace")
DEFINITION = re.compile(r"(?:class|struct|enum class|enum) (?:alignas\(.*\) )?(\w+)(?: .*)? \{")


def shared_classes(file: Path) -> Iterator[str]:
    """The full names of those that are outside every anonymous namespace."""
    namespaces: list[str] = []
    for line in file.read_text().splitlines():
        if opening := OPENING.match(line):
            namespaces.append(opening[1])
        elif CLOSING.match(line):
            namespaces.pop()
        elif (definition := DEFINITION.match(line)) and all(namespaces):
            yield "::".join([*namespaces, definition[1]])


def main(files: list[str]) -> None:
    places: dict[str, set[str]] = defaultdict(set)
    for file in files:
        for name in shared_classes(Path(file)):
            places[name].add(file)
    clashes = [
        f"{name} is defined in {' and '.join(sorted(found))}"
        for name, found in places.items()
        if len(found) > 1
    ]
    if clashes:
        sys.exit("\n".join(clashes))


if __name__ == "__main__":
    main(sys.argv[1:])
