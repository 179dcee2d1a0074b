"""The GPU check's steps that time Gannet beside PyG."""

import json
import math
import os
import statistics
import sys
from pathlib import Path

from gpu.machine import FailedError, Machine, require
from harness import LARGE, MEDIUM, exported, stored_graph
from kernels.cases import PEER_SCRIPT, PROGRAM, TOLERANCE, arguments

SMALL = "generate --nodes 10000 --edges 100000 --features 8 --classes 4"
TARGETS = {"PyG": 5, "composed, fastest": 2}
SAMPLED_TARGET = 3


def attention(machine: Machine, shape: tuple[int, int]) -> str:
    graph = SMALL if machine.device == "cpu" else MEDIUM
    common = arguments(machine.programs, graph, shape, machine.device)
    ours = machine.programs / PROGRAM
    sides: dict[str, tuple[list[str | Path], dict[str, str]]] = {
        "fused": ([ours, "fused"], {}),
        "PyG": ([sys.executable, PEER_SCRIPT, "pyg"], machine.peer_variables),
        "composed, fastest": ([ours, "composed"], {"GANNET_CUSPARSE": "fastest"}),
        "composed, repeatable": ([ours, "composed"], {"GANNET_CUSPARSE": "repeatable"}),
    }
    results, findings, problems = {}, [], []
    for name, (command, variables) in sides.items():
        try:
            results[name] = machine.result([*command, *common], **variables)
        except FailedError as error:
            problems.append(f"{name}: {error}")
            continue
        with (machine.folder / "attention.jsonl").open("a") as file:
            print(json.dumps({"shape": shape, "side": name, **results[name]}), file=file)
    require("fused" in results, "; ".join(problems))
    fused = results.pop("fused")
    ms, share = statistics.median(fused["ms"]), fused["notes"]["share_of_bandwidth"]
    findings.append(f"{ms:.3f} ms, at {share:.0%} of the memory's bandwidth")
    for name, result in results.items():
        ratio = statistics.median(result["ms"]) / ms
        findings.append(f"{ratio:.1f} times {name}")
        if machine.device != "cpu" and ratio < TARGETS.get(name, 0):
            problems.append(f"the target is {TARGETS[name]} times {name}")
        for key, value in fused["work"].items():
            if not math.isclose(value, result["work"][key], rel_tol=TOLERANCE):
                problems.append(f"{name} has another {key}")
    require(not problems, "; ".join(findings + problems))
    return "; ".join(findings)


def sampled_step(machine: Machine) -> str:
    rehearsal = machine.device == "cpu"
    graph = stored_graph(machine.programs, SMALL if rehearsal else LARGE)
    case, steps = ("minibatch-step", "40") if rehearsal else ("sampled-step", "400")
    cores = str(len(os.sched_getaffinity(0)))
    ours = machine.result([machine.programs / "gannet-bench", case, graph, cores])
    arrays = exported(machine.programs, graph)
    peer = machine.result(
        [sys.executable, "-m", "gpu.peer", arrays, machine.device, steps], **machine.peer_variables
    )
    ms = statistics.median(ours["ms"])
    ratio = statistics.median(peer["ms"]) / ms
    waited = ours["notes"]["data_ms"]
    found = f"{ms:.2f} ms, of which {waited:.2f} waiting for batches; {ratio:.1f} times PyG"
    alike = math.isclose(ours["work"]["loss"], peer["work"]["loss"], rel_tol=0.25)
    require(alike, f"{found}; PyG has another loss")
    require(rehearsal or ratio >= SAMPLED_TARGET, f"{found}; the target is {SAMPLED_TARGET} times")
    return found
