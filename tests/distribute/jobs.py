"""Starting several ranks on this machine, with no socket but the launcher's, on loopback."""

import importlib.util
import os
import shutil
import subprocess
import sys
import sysconfig

import pytest

LOOPBACK = {"UCX_TLS": "self,sm", "UCX_NET_DEVICES": "lo", "FI_PROVIDER": "shm"}
HERE_ONLY = ["-launcher", "fork", "-iface", "lo", "-hosts", "127.0.0.1"]
PRELUDE = """
import os, sys, time
import tfcore as tf
strategy = tf.distribute.MultiWorkerMirroredStrategy()
rank = strategy.cluster_resolver.task_id
"""


def launch(ranks, *arguments, cwd=None, **env):
    """Runs `python *arguments` on each rank. Standard error is part of `stdout`."""
    mpiexec = shutil.which("mpiexec.hydra", path=sysconfig.get_path("scripts"))
    if mpiexec is None or importlib.util.find_spec("mpi4py") is None:
        pytest.skip("needs tfcore[mpi]")
    command = [mpiexec, *HERE_ONLY, "-n", str(ranks), sys.executable, "-B", *map(str, arguments)]
    env = os.environ | LOOPBACK | {name: str(value) for name, value in env.items()}
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, cwd=cwd, env=env, text=True, **pipes) as job:
        try:
            output, _ = job.communicate(timeout=240)
        finally:
            job.terminate()  # mpiexec passes it on to the ranks
    return subprocess.CompletedProcess(command, job.returncode, output)


def run_code(ranks, code, **options):
    return launch(ranks, "-c", PRELUDE + code, **options)
