"""A real Slurm of one node, on a test host."""

import pytest
from manual import SAMPLED, commands, epochs, losses, weights

from cluster.network import wait_until

CONFIGURATION = """
ClusterName=test
SlurmctldHost=node
SlurmUser=root
AuthType=auth/none
CredType=cred/none
ProctrackType=proctrack/linuxproc
MpiDefault=none
SelectType=select/cons_tres
SlurmdParameters=config_overrides
SchedulerParameters=requeue_delay=0,batch_sched_delay=0
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/controller.pid
SlurmdPidFile={folder}/node.pid
NodeName=node CPUs=4
PartitionName=all Nodes=node Default=YES
"""


@pytest.fixture
def node(network, graph, monkeypatch):
    (node,) = network.add("node")
    (node.folder / "graph").symlink_to(graph)
    (node.folder / "slurm.conf").write_text(CONFIGURATION.format(folder=node.folder))
    # No cgroup is used, and this plug-in alone leaves the machine's own as they are.
    (node.folder / "cgroup.conf").write_text("CgroupPlugin=cgroup/v1\n")
    monkeypatch.setenv("SLURM_CONF", str(node.folder / "slurm.conf"))
    node.run("mkdir state spool")
    node.start("slurmctld -D")
    node.start("slurmd -D")
    wait_until(lambda: "idle" in node.run("sinfo -h -o %T || true"), "Slurm", seconds=60)
    return node


def script(node, text):
    (node.folder / "job.sh").write_text(f"#!/bin/bash -e\n{text}\n")
    return "job.sh"


def test_srun_starts_workers_with_the_losses_of_one(node, embedded):
    output = node.run(f"srun --ntasks 3 gannet train graph -o RUN {SAMPLED} --epochs 2")
    assert "3 workers" in output
    assert losses(node.folder / "RUN") == pytest.approx(losses(embedded("--epochs 2")), abs=1e-4)


ALONE_THEN_TOGETHER = f"""
export MASTER_ADDR=$(hostname)
gannet train graph -o alone {SAMPLED} --epochs 1 --worker-timeout 5
gannet predict alone graph -o alone.csv
srun --overlap --ntasks 2 gannet train graph -o together {SAMPLED} --epochs 1 --worker-timeout 30
"""


@pytest.mark.parametrize(
    "start",
    [
        "sbatch --wait --ntasks 2 --output log job.sh; cat log",
        "script -qec 'srun --ntasks 2 --pty bash -c \"test -t 0 || exit 0; bash -e job.sh\"' log",
    ],
    ids=["sbatch", "pty"],
)
def test_a_script_or_a_shell_is_no_launch_and_its_srun_is(node, start):
    script(node, ALONE_THEN_TOGETHER)
    output = node.run(start)
    assert "1 worker on" in output and "2 workers on" in output
    assert (node.folder / "alone.csv").read_text().count("\n") == 6001


@pytest.mark.long
def test_a_requeued_job_continues_even_with_force(node, embedded):
    batch = commands("workers.md", "#SBATCH").replace("#!/bin/bash\n", "").strip()
    job = script(node, f"{batch} {SAMPLED} --epochs 150 --force")
    waiting = node.start(f"sbatch --wait --nodes 1 --ntasks-per-node 2 --output log {job}")
    wait_until(lambda: epochs(node.folder / "RUN") > 0, "the first epoch")
    node.run("scontrol requeue 1")
    wait_until(lambda: "PENDING" in node.run("squeue -h -o %T"), "the requeue")
    node.run("scontrol update JobId=1 StartTime=now")
    waiting.finish()
    assert 'resuming "RUN" after step' in (node.folder / "log").read_text()
    assert weights(node.folder / "RUN") == weights(embedded("--epochs 150 --workers 2"))
