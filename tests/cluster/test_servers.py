"""One trainer and three servers, on a network that fails."""

import time

import pytest
from manual import SAMPLED, commands, epochs, weights

from cluster.network import wait_until

TRAIN = commands("serving.md", "--shard 0,1").splitlines()[-1]


def test_a_client_without_the_token_or_the_authority_is_refused(cluster):
    info = TRAIN.replace("train", "info") + " --timeout 2"
    first = cluster.hosts["first"]
    assert "6000" in first.run(info)
    assert "token" in first.start(info.replace("--token-file token", "")).finish(status=1)
    assert "not trusted" in first.start(info.replace("--tls-ca ca.pem", "--tls")).finish(status=1)


def test_packet_loss_changes_no_weight(cluster, embedded):
    first = cluster.hosts["first"]
    with cluster.losing(percent=1):
        first.run(f"{TRAIN} -o RUN {SAMPLED} --epochs 2")
    assert weights(first.folder / "RUN") == weights(embedded("--epochs 2"))


@pytest.mark.parametrize("seconds", [3, pytest.param(30, marks=pytest.mark.long)])
def test_a_server_that_is_cut_off_changes_no_weight(cluster, embedded, seconds):
    first, run = cluster.hosts["first"], cluster.hosts["first"].folder / "RUN"
    job = first.start(f"exec {TRAIN} -o RUN {SAMPLED} --epochs 1000000 --cache 0")
    wait_until(lambda: epochs(run) > 0, "the first epoch")
    with cluster.cut_off(cluster.hosts["b"]):
        time.sleep(seconds)
        job.wait_for("stands in")
        during = epochs(run)
        wait_until(lambda: epochs(run) > during, "an epoch without that server")
    job.wait_for("has answered")
    job.process.terminate()
    job.finish(status=1)

    flags = f"--epochs {epochs(run) + 2}"
    first.run(f"{TRAIN} -o RUN {SAMPLED} {flags} --resume")
    assert weights(run) == weights(embedded(flags))
