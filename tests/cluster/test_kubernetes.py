"""The manifests, against Kubernetes' schemas and with test hosts in place of pods."""

import shutil
import sys

import kubernetes_validate
import pytest
import yaml
from manual import ROOT, SAMPLED, commands, epochs, weights

from cluster.network import wait_until

OBJECTS = [
    each
    for file in sorted((ROOT / "deploy/kubernetes").glob("*.yaml"))
    for each in yaml.safe_load_all(file.read_text())
]


@pytest.mark.parametrize("version", ["1.30", "1.33"])
def test_the_manifests_fit_the_schemas(version):
    assert len(OBJECTS) == 5
    for each in OBJECTS:
        kubernetes_validate.validate(each, version, strict=True)
    with pytest.raises(kubernetes_validate.ValidationError):
        kubernetes_validate.validate({**OBJECTS[0], "spek": {}}, version, strict=True)


def container_of(kind):
    (found,) = [each for each in OBJECTS if each["kind"] == kind]
    return found["spec"]["template"]["spec"]["containers"][0]


def start_pod(host, container, index, volumes, flags=""):
    (script,) = container["args"]
    for mount in container["volumeMounts"]:
        script = script.replace(f" {mount['mountPath']}/", f" {volumes}/")
    variables = {}
    for variable in container["env"]:
        field = variable.get("valueFrom", {}).get("fieldRef", {}).get("fieldPath", "")
        variables[variable["name"]] = variable.get(
            "value", str(index) if "index" in field else "id"
        )
    return host.start(f"{script} {flags}", **variables)


def test_the_pods_commands_serve_train_and_resume(network, graph, embedded):
    servers = network.add(*(f"graph-{index}.graph" for index in range(3)))
    workers = network.add(*(f"train-{index}.train" for index in range(2)))
    volumes = workers[0].folder
    shutil.copytree(graph, volumes / "graph")
    workers[0].run(commands("serving.md", "-subj /CN=gannet-ca"))
    workers[0].run(commands("kubernetes.md", "subjectAltName"))

    server = container_of("StatefulSet")
    ports = {port["name"]: port["containerPort"] for port in server["ports"]}
    alive, ready = server["livenessProbe"]["httpGet"], server["readinessProbe"]["tcpSocket"]
    for index, host in enumerate(servers):
        start_pod(host, server, index, volumes).wait_for("listening on")
        probes = f"""
import http.client, socket
socket.create_connection(('{host.address}', {ports[ready["port"]]})).close()
page = http.client.HTTPConnection('{host.address}', {ports[alive["port"]]})
page.request('GET', '{alive["path"]}')
print(page.getresponse().status)"""
        assert workers[0].run(f'{sys.executable} -c "{probes}"') == "200\n"

    def start_workers(flags):
        job = container_of("Job")
        return [start_pod(host, job, i, volumes, flags) for i, host in enumerate(workers)]

    first, second = start_workers(f"{SAMPLED} --epochs 1000000")
    wait_until(lambda: epochs(volumes / "first") > 0, "the first epoch")
    second.process.kill()
    first.finish(status=1)
    flags = f"--epochs {epochs(volumes / 'first') + 2}"
    for job in start_workers(f"{SAMPLED} {flags}"):
        job.finish()
    assert weights(volumes / "first") == weights(embedded(f"{flags} --workers 2"))
