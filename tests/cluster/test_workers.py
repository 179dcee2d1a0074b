"""Workers on two hosts."""

import sys
import time

import pytest
from manual import SAMPLED, commands, epochs, losses, weights

from cluster.network import wait_until

TORCHRUN = commands("workers.md", "torchrun --no-python").strip()
STRAY = """
import random, socket, sys
held = []
for data in [b"", b"GET / HTTP/1.1\\r\\n\\r\\n", bytes(64), random.Random(0).randbytes(4096)]:
    for keep in [False, True]:
        connection = socket.create_connection((sys.argv[1], int(sys.argv[2])), timeout=10)
        connection.sendall(data)
        if keep:
            held.append(connection)
        else:
            connection.close()
"""


def on_both(cluster, flags, launcher=TORCHRUN, **variables):
    return [
        cluster.hosts[name].start(
            f"{launcher.replace('--node-rank 0', f'--node-rank {rank}')} {SAMPLED} {flags}",
            **variables,
        )
        for rank, name in enumerate(["first", "second"])
    ]


def test_two_hosts_under_torchrun_have_the_losses_of_one_worker(cluster, embedded):
    for job in on_both(cluster, "--epochs 2"):
        job.finish()
    expected = losses(embedded("--epochs 2"))
    assert losses(cluster.hosts["first"].folder / "RUN") == pytest.approx(expected, abs=1e-4)


@pytest.mark.long
@pytest.mark.parametrize("agents_store", [True, False])
def test_a_host_that_is_cut_off_ends_the_job_and_the_restart_resumes(
    cluster, embedded, agents_store
):
    launcher = TORCHRUN.replace("--nproc-per-node 2", "--nproc-per-node 1")
    if not agents_store:
        launcher = launcher.replace(
            "--master-addr first", "--rdzv-backend c10d --rdzv-endpoint first --rdzv-id 7"
        )
    jobs = on_both(
        cluster,
        "--epochs 60 --worker-timeout 10 --force",
        launcher,
        TORCH_DISABLE_SHARE_RDZV_TCP_STORE="0" if agents_store else "1",
    )
    run = cluster.hosts["first"].folder / "RUN"
    wait_until(lambda: epochs(run) > 0, "the first epoch")
    with cluster.cut_off(cluster.hosts["second"]):
        began = time.monotonic()
        jobs[0].wait_for("worker 0 has no contact", seconds=30)
        print(f"\nWith a timeout of 10 s, the job ended after {time.monotonic() - began:.1f} s")
    for job in jobs:
        job.finish()
    assert 'resuming "RUN" after step' in jobs[0].output
    assert weights(run) == weights(embedded("--epochs 60 --workers 2"))


def start_worker(host, rank, graph, flags, **variables):
    place = {"RANK": str(rank), "WORLD_SIZE": "2", "MASTER_ADDR": "first", "MASTER_PORT": "29500"}
    script = f"exec gannet train {graph} -o RUN {SAMPLED} {flags}"
    return host.start(script, **place, **variables)


def test_workers_listen_on_one_interface_and_strays_disturb_nothing(network, graph, embedded):
    first, second, stranger = network.add("first", "second", "stranger")
    first.add_private_interface("10.88.0.1")
    second.add_private_interface("10.88.0.2")
    (stranger.folder / "stray.py").write_text(STRAY)

    def disturb(host):
        sockets = wait_until(lambda: host.listening("gannet-train"), "a listening worker")
        assert {address for address, _ in sockets} == {host.address}
        for address, port in sockets:
            stranger.run(f"{sys.executable} stray.py {address} {port}")
        other = start_worker(stranger, 1, graph, "", GANNET_JOB="other")
        assert "of another job" in other.finish(status=1)

    endless = "--epochs 1000000"
    jobs = [start_worker(first, 0, graph, endless)]
    disturb(first)
    jobs.append(start_worker(second, 1, graph, endless))
    run = first.folder / "RUN"
    wait_until(lambda: epochs(run) > 0, "the first epoch")
    disturb(first)
    disturb(second)
    twin = start_worker(stranger, 1, graph, f"{endless} --worker-timeout 1")
    assert "did not join" in twin.finish(status=1)
    after = epochs(run)
    wait_until(lambda: epochs(run) > after + 1, "more epochs")
    jobs[0].process.terminate()
    assert "stopped by a signal" in jobs[0].finish(status=1)
    assert losses(run)[:after] == losses(embedded(f"--epochs {after} --workers 2"))


def test_workers_meet_where_a_hosts_own_name_means_loopback(network, graph):
    hosts = network.add("first", "second")
    network.write_names(own="127.0.1.1")
    for job in [start_worker(host, rank, graph, "--epochs 1") for rank, host in enumerate(hosts)]:
        job.finish()
