"""The GPU check's steps that take each task from tables to answers, beside the CPU."""

import csv
import json
import math
import random
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from gpu.machine import Machine, require
from gpu.runs import FEW_EPOCHS, gap_to_cpu, train

NODES = 600
# One model gives these on both devices, so only their last digits may differ.
TOLERANCE = 1e-3
SAMPLED = "--layers 2 --fanouts 4,4 --batch-size 100"
PAIR = "--link 0 3"


@dataclass(frozen=True)
class Task:
    """The flags of each command, and the columns that the tables have beside the usual ones."""

    importing: str
    training: str = ""
    predicting: str = ""
    explaining: str = "--node 7"
    node_columns: tuple[str, ...] = ()
    edge_columns: tuple[str, ...] = ()


TASKS = {
    "auto": Task("--label-column kind"),
    "sampled": Task("--label-column kind", SAMPLED),
    "words": Task("--label-column kind", SAMPLED, node_columns=("note",)),
    "timed": Task("--label-column kind", SAMPLED, node_columns=("time",), edge_columns=("time",)),
    "regress": Task("--label-column size"),
    "link": Task("--undirected", "--task link", "--top-k 3", PAIR),
    "timed-link": Task(
        "", "--task link --blocks --batch-size 200", "--top-k 3", PAIR, edge_columns=("time",)
    ),
    "embed": Task("--undirected", "--task embed", explaining=PAIR),
    "edge-labels": Task("--edge-label-column sign", explaining=PAIR),
}


def made_up_graph(machine: Machine, task: Task) -> Path:
    """Nodes of three kinds, whose edges mostly join a kind to itself."""
    dice = random.Random(0)
    nodes, edges = [], []
    for node in range(NODES):
        x, y = dice.gauss(node % 3, 1), dice.gauss(0, 1)
        note = " ".join(f"word{dice.randrange(100 * (1 + node % 3))}" for _ in range(6))
        numbers = {"x": f"{x:.4f}", "y": f"{y:.4f}", "size": f"{x + dice.gauss(y, 2):.4f}"}
        nodes.append({"id": node, **numbers, "kind": "abc"[node % 3], "note": note, "time": node})
        for step in dice.sample([*range(3, 90, 3), *range(1, 30, 3)], 5):
            sign = "up" if dice.gauss(step % 3, 1) > 0 else "down"
            target = (node - step) % NODES
            edges.append(
                {"source": node, "target": target, "sign": sign, "time": max(node, target)}
            )
    tables: list[str | Path] = []
    for flag, rows, columns in [
        ("--nodes", nodes, ["id", "x", "y", "size", "kind", *task.node_columns]),
        ("--edges", edges, ["source", "target", "sign", *task.edge_columns]),
    ]:
        tables += [flag, file := machine.new_path().with_suffix(".csv")]
        with file.open("w", newline="") as text:
            writer = csv.DictWriter(text, columns, extrasaction="ignore")
            writer.writeheader()
            writer.writerows(rows)
    graph = machine.new_path()
    machine.run(
        [machine.programs / "gannet", "import", *tables, *task.importing.split(), "-o", graph]
    )
    return graph


def on_both_devices(machine: Machine, arguments: Sequence[str | Path]) -> list[str]:
    command = [machine.programs / "gannet", *arguments, "--device"]
    return [machine.run([*command, device]) for device in [machine.device, "cpu"]]


def decimals(table: str) -> list[float]:
    """Classes and targets are left out, since a near tie may go either way."""
    return [float(cell) for row in csv.reader(table.splitlines()) for cell in row if "." in cell]


def main_figures(explanation: str) -> list[float]:
    parsed = json.loads(explanation)
    return [parsed["typical"], abs(parsed["columns"][0]["effect"])]


def require_alike(what: str, ours: Sequence[float], cpus: Sequence[float]) -> None:
    require(
        len(ours) == len(cpus) > 0, f"{what} gave {len(ours)} numbers, and {len(cpus)} on the CPU"
    )
    for a, b in zip(ours, cpus, strict=True):
        alike = math.isclose(a, b, rel_tol=TOLERANCE, abs_tol=TOLERANCE)
        require(alike, f"{what} gave {a}, and {b} on the CPU")


def check(machine: Machine, name: str) -> str:
    task = TASKS[name]
    graph = made_up_graph(machine, task)
    flags = [*task.training.split(), *FEW_EPOCHS]
    # Where the device keeps features, it has room for only some of them.
    run = train(machine, graph, flags, GANNET_DEVICE_FEATURES_MB="0.01")
    found = gap_to_cpu(machine, run, graph, flags)

    tables = on_both_devices(machine, ["predict", run, graph, "-o", "-", *task.predicting.split()])
    require_alike("predict", *map(decimals, tables))
    reasons = on_both_devices(machine, ["explain", run, graph, "--json", *task.explaining.split()])
    require_alike("explain", *map(main_figures, reasons))
    return f"{found}; predict and explain agree"
