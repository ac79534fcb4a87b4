"""A real scheduler and two workers, on loopback."""

import json
import socket
import subprocess
import sys
import time

import pytest
from distributed import Client

DASK = [sys.executable, "-m", "dask"]
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    file = tmp_path_factory.mktemp("dask") / "scheduler.json"
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    local += ["--scheduler-file", file]
    processes = [subprocess.Popen([*DASK, "scheduler", *local, "--port", "0"], **QUIET)]
    try:
        wait_until(lambda: file.exists() and file.read_text().endswith("}"))
        address = json.loads(file.read_text())["address"]
        worker = [*DASK, "worker", *local, "--nthreads", "1", "--no-nanny"]
        processes += [subprocess.Popen(worker, **QUIET) for _ in range(2)]
        with Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=60)
            yield address, processes[1:], client
    finally:
        for process in processes:
            process.kill()
            process.wait()


@pytest.mark.parametrize(
    "command",
    [
        "tune @diabetes -l knn --vary k=1..5 --folds 3",
        "curve @cpu --folds 2 --sizes 20,50 --bias-variance --resamples 3",
        "crossval @iris --folds 3 --vary min_leaf=1,5",
        "compare @iris @cpu -l tree -l linear --repeats 1",
        "crossval @iris -l logistic:iterations=1",
        "tune @iris -l linear --vary degree=1,2",
    ],
)
def test_the_same_bytes_as_a_local_run(cli, cluster, command):
    arguments = *command.split(), "--format", "json"
    assert cli(*arguments, "--scheduler", cluster[0]) == cli(*arguments)


def test_a_worker_killed_midway(cli, cluster):
    address, workers, client = cluster
    arguments = "compare", "@segment", "-l", "tree", "-l", "forest:trees=10", "--format", "json"

    def executed():
        return min(client.run(lambda dask_worker: dask_worker.state.executed_count).values())

    before = executed()
    command = [sys.executable, "-m", "mlcli", *arguments, "--scheduler", address]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as job:
        wait_until(lambda: executed() > before + 20)
        workers[0].kill()
        assert job.poll() is None
        assert job.communicate(timeout=120)[0] == cli(*arguments).out


def test_an_unreachable_scheduler(cli):
    with socket.socket() as unlistening:
        unlistening.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unlistening.getsockname()[1]}"
        run = cli("compare", "@iris", "-l", "tree", "--scheduler", address)
    assert (run.status, run.err) == (1, f"mlcli: error: no Dask scheduler answers at {address}\n")
