"""Test hosts: network namespaces with names of their own, joined by a bridge.

Nothing leads from them to any other network. The bridge, and the filters that cut or slow a
host's link, are in one more namespace.
"""

import contextlib
import itertools
import os
import shlex
import signal
import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, Self, TypeVar

PATIENCE = 240
Found = TypeVar("Found")


def require(condition: bool, problem: str) -> None:
    if not condition:
        raise RuntimeError(problem)


def wait_until(condition: Callable[[], Found], what: str, seconds: float = PATIENCE) -> Found:
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        require(time.monotonic() < deadline, f"waited {seconds} s for {what}")
        time.sleep(0.05)
    return found


def ip(words: str) -> None:
    subprocess.run(["ip", *words.split()], check=True)


def why_not() -> str | None:
    """Why this machine can make no test hosts, or nothing if it can."""
    name = f"gannet-{os.getpid()}-probe"
    made = subprocess.run(["ip", "netns", "add", name], capture_output=True, text=True)
    if made.returncode != 0:
        return f"network namespaces cannot be made here: {made.stderr.strip()}"
    ip(f"netns delete {name}")
    return None


class Job:
    """A shell script on a host, with its output in a file."""

    def __init__(self, command: list[str], log: Path, **options: Any) -> None:
        self.log = log
        with log.open("w") as file:
            self.process = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=file, stderr=file, **options
            )

    @property
    def output(self) -> str:
        return self.log.read_text(errors="replace")

    @property
    def running(self) -> bool:
        return self.process.poll() is None

    def wait_for(self, text: str, seconds: float = PATIENCE) -> None:
        wait_until(lambda: not self.running or text in self.output, text, seconds)
        require(text in self.output, self.output)

    def finish(self, status: int = 0, seconds: float = PATIENCE) -> str:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.process.wait(seconds)
        require(self.process.returncode == status, f"{self.process.returncode}: {self.output}")
        return self.output


class Host:
    def __init__(self, namespace: str, name: str, address: str, folder: Path) -> None:
        self.namespace, self.name, self.address, self.folder = namespace, name, address, folder
        self.folder.mkdir()
        self.link = "to-" + address.rpartition(".")[2]  # Its port on the switch.
        self.jobs = itertools.count()

    def start(self, script: str, **variables: str) -> Job:
        """Runs it in the host's folder, under the host's name and list of hosts."""
        enter = f"hostname {self.name} && mount --bind {self.folder}/hosts /etc/hosts"
        command = ["ip", "netns", "exec", self.namespace, "unshare", "--uts"]
        command += ["bash", "-ec", f"{enter}\n{script}"]
        log = self.folder / f"job-{next(self.jobs)}.log"
        return Job(command, log, cwd=self.folder, env={**os.environ, **variables})

    def run(self, script: str, **variables: str) -> str:
        return self.start(script, **variables).finish()

    def add_private_interface(self, address: str) -> None:
        """One that leads to no other host."""
        ip(f"-n {self.namespace} link add private type veth peer name nowhere")
        ip(f"-n {self.namespace} address add {address}/24 dev private")
        for link in ["private", "nowhere"]:
            ip(f"-n {self.namespace} link set {link} up")

    def listening(self, program: str) -> list[tuple[str, int]]:
        """The (address, port) of each of that program's listening sockets."""
        lines = [line for line in self.run("ss -Hltnp").splitlines() if f'"{program}"' in line]
        places = (line.split()[3].rpartition(":") for line in lines)
        return [(address, int(port)) for address, _, port in places]


class Network:
    numbers = itertools.count()

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.prefix = f"gannet-{os.getpid()}-{next(self.numbers)}"
        self.namespaces: list[str] = []
        self.hosts: dict[str, Host] = {}

    def __enter__(self) -> Self:
        self.switch = self.new_namespace("switch")
        self.add_bridge("bridge0")
        return self

    def __exit__(self, *error: object) -> None:
        """Whatever runs in these namespaces was started from here."""
        for namespace in self.namespaces:
            while processes := self.processes_in(namespace):
                for process in processes:
                    with contextlib.suppress(ProcessLookupError):
                        os.kill(process, signal.SIGKILL)
                time.sleep(0.02)
            ip(f"netns delete {namespace}")

    @staticmethod
    def processes_in(namespace: str) -> list[int]:
        listed = subprocess.run(["ip", "netns", "pids", namespace], capture_output=True, check=True)
        return [int(word) for word in listed.stdout.split()]

    def new_namespace(self, name: str) -> str:
        namespace = f"{self.prefix}-{name}"
        ip(f"netns add {namespace}")
        self.namespaces.append(namespace)
        ip(f"-n {namespace} link set lo up")
        return namespace

    def add_bridge(self, name: str) -> None:
        ip(f"-n {self.switch} link add {name} type bridge")
        ip(f"-n {self.switch} link set {name} up")

    def add(self, *names: str) -> list[Host]:
        for name in names:
            address = f"10.77.0.{len(self.hosts) + 1}"
            host = Host(self.new_namespace(name), name, address, self.folder / name)
            self.hosts[name] = host
            peer = f"peer name eth0 netns {host.namespace}"
            ip(f"-n {self.switch} link add {host.link} type veth {peer}")
            ip(f"-n {self.switch} link set {host.link} master bridge0 up")
            ip(f"-n {host.namespace} address add {host.address}/24 dev eth0")
            ip(f"-n {host.namespace} link set eth0 up")
        self.write_names()
        return [self.hosts[name] for name in names]

    def write_names(self, own: str | None = None) -> None:
        """With `own`, each host's name means that address on the host itself."""
        for host in self.hosts.values():
            lines = ["127.0.0.1 localhost"]
            for other in self.hosts.values():
                address = own if own and other is host else other.address
                lines.append(f"{address} {other.name}")
            (host.folder / "hosts").write_text("\n".join(lines) + "\n")

    def on_switch(self, script: str) -> str:
        command = ["ip", "netns", "exec", self.switch, "sh", "-ec", script]
        return subprocess.run(command, check=True, text=True, stdout=subprocess.PIPE).stdout

    @contextlib.contextmanager
    def dropping(self, table: str, matches: list[str]) -> Iterator[None]:
        """Drops what matches, and tells the sender nothing. Some packet must have matched."""
        rules = "".join(f"{match} counter drop;" for match in matches)
        chain = f"chain passing {{ type filter hook forward priority 0; {rules} }}"
        self.on_switch("nft " + shlex.quote(f"table bridge {table} {{ {chain}; }}"))
        yield
        counters = self.on_switch(f"nft list table bridge {table}")
        require(counters.count("counter packets 0 ") < len(matches), "no packet was dropped")
        self.on_switch(f"nft delete table bridge {table}")

    def cut_off(self, host: Host) -> contextlib.AbstractContextManager[None]:
        return self.dropping("cut", [f'{way} "{host.link}"' for way in ["iifname", "oifname"]])

    def losing(self, percent: int) -> contextlib.AbstractContextManager[None]:
        return self.dropping("loss", [f"numgen random mod 100 < {percent}"])

    def delay(self, host: Host, milliseconds: float) -> None:
        """From now on the host's link takes so long each way. Call it once for a host."""
        near, far, bridge = (f"{kind}-{host.link}" for kind in ["near", "far", "own"])
        self.add_bridge(bridge)
        ip(f"-n {self.switch} link set {host.link} master {bridge}")
        for tap, master in [(near, bridge), (far, "bridge0")]:
            ip(f"-n {self.switch} tuntap add {tap} mode tap")
            ip(f"-n {self.switch} link set {tap} master {master} up")
        hub, quiet = host.folder / "hub", f"</dev/null >>{host.folder}/delay.log 2>&1"
        self.on_switch(f"vde_switch --daemon --hub --tap {near} --sock {hub} {quiet}")
        wait_until((hub / "ctl").exists, "the hub")
        wire = f"sleep infinity | wirefilter -v {hub}:tap://{far} -d {milliseconds}"
        self.on_switch(f"setsid -f sh -c '{wire}' {quiet}")
