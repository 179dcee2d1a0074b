"""Training through servers on other hosts: over slow links, and on a graph of 10 million nodes."""

import json
import os
import re
import statistics
import struct
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from cluster.network import Host, Job, Network, wait_until, why_not
from harness import MEDIUM, Case, Outcome, say, stored_graph

HUGE = "generate --nodes 10000000 --edges 200000000 --features 128 --classes 47 --shards 4"
HOURS = 4 * 3600


@contextmanager
def test_hosts() -> Iterator[Network]:
    if reason := why_not():
        sys.exit(f"bench: {reason}")
    with tempfile.TemporaryDirectory() as folder, Network(Path(folder)) as network:
        yield network


def serve(network: Network, programs: Path, graph: Path, shards: int) -> tuple[list[Job], str]:
    """A host for each shard. Returns the servers, and their graph as a client names it."""
    hosts = network.add(*(f"s{shard}" for shard in range(shards)))
    flags = "--listen 0.0.0.0:50051 --metrics 127.0.0.1:9090 --insecure"
    servers = [
        host.start(f"exec {programs}/gannet serve {graph} --shard {shard} {flags}")
        for shard, host in enumerate(hosts)
    ]
    for server in servers:
        server.wait_for("listening on")
    return servers, "grpc://" + ",".join(f"{host.name}:50051" for host in hosts)


def epochs_of(run: Path) -> Any:
    with (run / "checkpoint.safetensors").open("rb") as file:
        header = json.loads(file.read(struct.unpack("<Q", file.read(8))[0]))
    return json.loads(header["__metadata__"]["gannet_run"])["progress"]["epochs"]


def training_ms(epoch: Any) -> float:
    data, compute, reduce, _ = epoch["ms"]
    return float(data + compute + reduce)


def round_trip_ms(trainer: Host, server: str) -> float:
    probe = f"socket.create_connection(('{server}', 50051)).close()"
    code = f"import socket, timeit; print(timeit.timeit(lambda: {probe}, number=50) / 50)"
    return 1000 * float(trainer.run(f'{sys.executable} -c "{code}"'))


def step_ms(programs: Path, delay: float, flags: str = "") -> float:
    """The mean step of the second and third epochs. With no delay, the filter is still in place."""
    graph = stored_graph(programs, f"{MEDIUM} --shards 3")
    with test_hosts() as network:
        served = serve(network, programs, graph, 3)[1]
        (trainer,) = network.add("trainer")
        network.delay(trainer, delay)
        train = f"{programs}/gannet train {served} -o run --recipe large --epochs 3 {flags}"
        trainer.start(train).finish(seconds=HOURS)
        epochs = epochs_of(trainer.folder / "run")[1:]
        took = sum(map(training_ms, epochs))
        ms: float = took / sum(epoch["steps"] for epoch in epochs)
        say(f"  round trip {round_trip_ms(trainer, 's0'):4.1f} ms: {ms:6.2f} ms a step {flags}")
        return ms


def delay(programs: Path) -> Outcome:
    step_ms(programs, 2, "--loader-threads 1")
    slow, quick = zip(
        *((step_ms(programs, 2), step_ms(programs, 0)) for _ in range(3)), strict=True
    )
    return Outcome(statistics.median(slow), "gannet without delay", statistics.median(quick))


def cpu_seconds(job: Job) -> float:
    fields = Path(f"/proc/{job.process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def counted(host: Host, metric: str) -> float:
    code = "import urllib.request as r; print(r.urlopen('http://127.0.0.1:9090/metrics').read().decode())"
    text = host.run(f'no_proxy=127.0.0.1 {sys.executable} -c "{code}"')
    return sum(map(float, re.findall(rf"^{metric}\S* (\S+)$", text, re.MULTILINE)))


def epoch_at_scale(programs: Path) -> Outcome:
    """Figures are for a batch. Validation takes batches of the same kind, and counts too."""
    graph = stored_graph(programs, HUGE)
    with test_hosts() as network:
        servers, served = serve(network, programs, graph, 4)
        hosts = list(network.hosts.values())
        (trainer,) = network.add("trainer")
        splits = json.loads(trainer.run(f"{programs}/gannet info {served} --json"))["splits"]
        batches = (splits["train"] + splits["val"]) / 1024
        began = time.monotonic()
        job = trainer.start(
            f"exec {programs}/gannet train {served} -o run --recipe large --epochs 1"
        )
        metrics = trainer.folder / "run" / "metrics.jsonl"
        wait_until(lambda: not job.running or (metrics.exists() and metrics.read_text()), "", HOURS)
        figures = {
            "trainer's CPU ms": 1000 * cpu_seconds(job),
            "servers' CPU ms": 1000 * sum(map(cpu_seconds, servers)),
            "calls": sum(counted(host, "gannet_requests_total") for host in hosts),
            "MB to the trainer": sum(counted(host, "gannet_sent_bytes_total") for host in hosts)
            / 1e6,
            "MB from it": sum(counted(host, "gannet_received_bytes_total") for host in hosts) / 1e6,
        }
        for name, total in figures.items():
            say(f"  {name:20}{total / batches:8.2f}")
        say(f"  the epoch and its validation ended after {time.monotonic() - began:.0f} s")
        say(job.finish(seconds=HOURS))
        say(f"  the final scores ended after {time.monotonic() - began:.0f} s")
        (epoch,) = epochs_of(trainer.folder / "run")
        return Outcome(training_ms(epoch) / epoch["steps"])


CASES: dict[str, Case] = {"cluster-delay": delay, "cluster-epoch": epoch_at_scale}
