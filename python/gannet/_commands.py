"""`gannet import`, `train` and `predict` as functions. Their keywords are the commands' flags."""

import html
import json
import os
import tempfile
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from gannet import _process
from gannet._errors import require
from gannet._graph import Graph
from gannet._inputs import StrPath

if TYPE_CHECKING:
    import pandas
    import pyarrow

Table: TypeAlias = "StrPath | pandas.DataFrame | pyarrow.Table"
# One table, its parts, or a table for each type of node or each (source, relation, target).
Tables: TypeAlias = "Table | list[Table] | Mapping[Any, Table | list[Table]]"


@dataclass(frozen=True)
class Run:
    """A run folder, and the figures of `gannet train --json`. A notebook shows its report."""

    folder: Path
    figures: dict[str, Any] = field(default_factory=dict)

    def __fspath__(self) -> str:
        return str(self.folder)

    def _repr_html_(self) -> str:
        report = html.escape((self.folder / "report.html").read_text(encoding="utf-8"))
        style = "width: 100%; height: 40em; border: 0; background: white"
        return f'<iframe sandbox style="{style}" srcdoc="{report}"></iframe>'


class _Files:
    """Gives the commands a file for each table. A frame's is named after its argument."""

    def __init__(self, folder: str) -> None:
        self.folder = Path(folder)

    def of(self, name: str, table: Table) -> str:
        if isinstance(table, str | os.PathLike):
            return str(os.fspath(table))
        import pyarrow.parquet

        if hasattr(table, "iloc"):
            # A named index is a column like any other. One without a name only numbers the rows.
            named = any(level is not None for level in table.index.names)
            frame = table.reset_index() if named else table
            table = pyarrow.Table.from_pandas(frame, preserve_index=False)
        file = Path(tempfile.mkdtemp(dir=self.folder)) / name
        pyarrow.parquet.write_table(pyarrow.table(table), file)
        return str(file)

    def flags(self, **arguments: "Tables | None") -> list[str]:
        words = []
        for name, tables in arguments.items():
            if tables is None:
                continue
            for kind, parts in (tables if isinstance(tables, Mapping) else {"": tables}).items():
                lead = ":".join(kind) if isinstance(kind, tuple) else kind
                for part in parts if isinstance(parts, list) else [parts]:
                    file = self.of(name, part)
                    words.append(f"--{name.replace('_', '-')}={f'{lead}=' if lead else ''}{file}")
        return words


def _graph_words(graph: Graph | StrPath) -> tuple[list[str], str]:
    """The flags that reach it, and its name."""
    if not isinstance(graph, Graph):
        return [], os.fspath(graph)
    return _process.flags("train", graph._flags), graph._address


def import_tables(
    output: StrPath,
    *,
    edges: "Tables | None" = None,
    nodes: "Tables | None" = None,
    features: "Tables | None" = None,
    labels: "Tables | None" = None,
    base: Graph | StrPath | None = None,
    remove_nodes: "Tables | None" = None,
    remove_edges: "Tables | None" = None,
    quiet: bool = False,
    **options: object,
) -> Graph:
    """Stores tables as a graph in the folder `output`, as `gannet import` does, and opens it."""
    if base is not None:
        options["base"] = _graph_words(base)[1]
    with tempfile.TemporaryDirectory() as folder:
        words = _Files(folder).flags(
            edges=edges,
            nodes=nodes,
            features=features,
            labels=labels,
            remove_nodes=remove_nodes,
            remove_edges=remove_edges,
        )
        words += _process.flags("import", {**options, "output": os.fspath(output)})
        summary = _process.run("import", words, quiet)
    if not quiet:
        print(summary, end="")
    return Graph.open(output)


def train(
    graph: Graph | StrPath,
    output: StrPath,
    *,
    negatives: "Table | None" = None,
    init: StrPath | None = None,
    quiet: bool = False,
    **options: object,
) -> Run:
    """Trains as `gannet train` does. After Ctrl-C, `resume=True` continues from the last step."""
    reach, name = _graph_words(graph)
    options |= {"output": os.fspath(output), "init": init and os.fspath(init), "json": True}
    with tempfile.TemporaryDirectory() as folder:
        words = [*reach, *_Files(folder).flags(negatives=negatives)]
        figures = _process.run("train", [name, *words, *_process.flags("train", options)], quiet)
    return Run(Path(output).absolute(), json.loads(figures))


def predict(
    run: StrPath,
    graph: Graph | StrPath,
    *,
    nodes: Iterable[int | str] | None = None,
    pairs: "Table | None" = None,
    quiet: bool = False,
    **options: object,
) -> "pandas.DataFrame":
    """The rows that `gannet predict` writes: for every node, or for these nodes or pairs."""
    import pandas

    require(not isinstance(nodes, str), "nodes must be a list of ids")
    require(not {"output", "format"} & set(options), "predict returns a frame, and writes no file")
    reach, name = _graph_words(graph)
    listed = None if nodes is None else pandas.DataFrame({"id": list(nodes)})
    with tempfile.TemporaryDirectory() as folder:
        rows = Path(folder, "predictions.parquet")
        words = [*reach, *_Files(folder).flags(nodes_file=listed, pairs=pairs)]
        words += _process.flags("predict", {**options, "output": rows})
        _process.run("predict", [os.path.abspath(run), name, *words], quiet)
        return pandas.read_parquet(rows)
