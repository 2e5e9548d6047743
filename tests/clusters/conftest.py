import getpass
import os
import socket
import subprocess
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest
from support.processes import eventually
from support.tools import need

SLURM_CONF = """
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={controller_port}
SlurmdPort={node_port}
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthInfo=socket={home}/munge.socket
StateSaveLocation={home}
SlurmdSpoolDir={home}
SlurmctldPidFile={home}/slurmctld.pid
SlurmdPidFile={home}/slurmd.pid
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SlurmdParameters=config_overrides
MpiDefault=none
ReturnToService=2
NodeName={host} NodeAddr=127.0.0.1 CPUs=2
PartitionName=gpu Nodes=ALL Default=YES State=UP
"""


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def start(stack, log, *command):
    daemon = stack.enter_context(subprocess.Popen(command, stdout=log, stderr=log))
    stack.callback(daemon.terminate)


@pytest.fixture(scope="session")
def slurm():
    """A one-node cluster on loopback."""
    munged, controller, node, sinfo = map(need, ("munged", "slurmctld", "slurmd", "sinfo"))
    with ExitStack() as stack:
        # Not under tmp_path: a socket's name may have only about a hundred bytes.
        home = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="slurm")))
        log = stack.enter_context((home / "log").open("w"))
        (home / "key").touch(0o600)
        (home / "key").write_bytes(os.urandom(64))
        names = {"host": socket.gethostname().partition(".")[0], "user": getpass.getuser()}
        ports = {"controller_port": free_port(), "node_port": free_port()}
        (home / "slurm.conf").write_text(SLURM_CONF.format(home=home, **names, **ports))
        stack.enter_context(pytest.MonkeyPatch.context()).setenv("SLURM_CONF", f"{home}/slurm.conf")
        files = [f"--{name}-file={home}/{name}" for name in ("key", "pid", "seed")]
        start(
            stack, log, munged, "--foreground", "--force", f"--socket={home}/munge.socket", *files
        )
        assert eventually((home / "munge.socket").exists), (home / "log").read_text()
        start(stack, log, controller, "-D")
        start(stack, log, node, "-D")

        def is_idle():
            return subprocess.run([sinfo, "-ho", "%t"], capture_output=True).stdout == b"idle\n"

        assert eventually(is_idle), (home / "log").read_text()
        yield "srun -p gpu -n 2"


@pytest.fixture
def mpirun(monkeypatch):
    need("mpirun")
    need("mpicxx")
    for name in ("OMPI_ALLOW_RUN_AS_ROOT", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM"):
        monkeypatch.setenv(name, "1")
    monkeypatch.setenv("OMPI_MCA_btl", "self,vader")
    monkeypatch.setenv("OMPI_MCA_oob_tcp_if_include", "lo")
    return "mpirun --oversubscribe -n 2"


@pytest.fixture(params=[pytest.param("slurm", marks=pytest.mark.slow), "mpirun"])
def launcher(request):
    return request.getfixturevalue(request.param)
