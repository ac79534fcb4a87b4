"""A real scheduler and two workers, on loopback."""

import json
import operator
import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import pytest
from distributed import Client

import mlcli
from mlcli.core.errors import MlcliError
from mlcli.experiments.cluster import connect

DASK = [sys.executable, "-m", "dask"]
QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


class Loopback(ExitStack):
    """Starts a scheduler and workers, each with this mlcli or with a `stand_in` for it."""

    def __init__(self, folders):
        super().__init__()
        self.folders, self.file = folders, folders.mktemp("dask") / "scheduler.json"

    def scheduler(self, stand_in=None):
        self._start(stand_in, "scheduler", "--port", "0")
        wait_until(lambda: self.file.exists() and self.file.read_text().endswith("}"))
        self.address = json.loads(self.file.read_text())["address"]
        self.client = self.enter_context(Client(self.address, set_as_default=False))

    def worker(self, stand_in=None):
        before = len(self.client.nthreads())
        process = self._start(stand_in, "worker", "--nthreads", "1", "--no-nanny")
        self.client.wait_for_workers(before + 1, timeout=60)
        return process

    def _start(self, stand_in, *words):
        folder = self.folders.mktemp("process")
        if stand_in:
            shutil.copytree(Path(mlcli.__file__).parent, folder / "mlcli")
            (folder / "mlcli/__init__.py").write_text(stand_in)
        local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        command = [*DASK, *words, *local, "--scheduler-file", self.file]
        process = self.enter_context(subprocess.Popen(command, cwd=folder, **QUIET))
        self.callback(process.kill)
        return process


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with Loopback(tmp_path_factory) as loopback:
        loopback.scheduler()
        workers = [loopback.worker() for _ in range(2)]
        yield loopback.address, workers, loopback.client


@pytest.fixture
def loopback(tmp_path_factory):
    with Loopback(tmp_path_factory) as loopback:
        yield loopback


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


def test_auto_saves_the_same_model_as_a_local_run(cli, cluster, tmp_path):
    address, _, client = cluster

    def executed():
        return sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())

    before, training = executed(), ("train", "@iris", "-l", "auto", "--split", "70/30")
    spread = cli(*training, "-o", "spread", "--scheduler", address)
    assert spread.status == 0 and executed() > before + 8
    assert spread == cli(*training, "-o", "local")
    assert (tmp_path / "spread").read_bytes() == (tmp_path / "local").read_bytes()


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


unfit = pytest.mark.parametrize(
    ("stand_in", "has"),
    [("raise ModuleNotFoundError('mlcli')", "no mlcli"), ("__version__ = '0.0.7'", "mlcli 0.0.7")],
    ids=["absent", "older"],
)


@unfit
def test_an_unfit_scheduler(cli, loopback, stand_in, has):
    loopback.scheduler(stand_in)
    loopback.worker()
    run = cli("crossval", "@iris", "--scheduler", loopback.address)
    assert (run.status, run.out, run.err.count("\n")) == (1, "", 1)
    assert f"the scheduler at {loopback.address} has {has}; install mlcli" in run.err


@unfit
def test_an_unfit_worker_that_joins_late_or_is_there_first(cli, loopback, stand_in, has):
    loopback.scheduler()
    loopback.worker()
    complaint = rf"the worker at tcp://127.0.0.1:\d+ has {has}; install mlcli"
    with connect(loopback.address) as cluster:
        sums = cluster.map(operator.add, 1, range(5000))
        assert next(sums) == 1
        late = loopback.worker(stand_in)
        with pytest.raises(MlcliError, match=complaint):
            list(sums)
    run = cli("crossval", "@iris", "--scheduler", loopback.address)
    assert (run.status, run.out) == (1, "")
    assert re.fullmatch(f"mlcli: error: {complaint}.*\n", run.err)
    assert late.poll() is None and len(loopback.client.nthreads()) == 2


def test_an_unreachable_scheduler(cli):
    with socket.socket() as unlistening:
        unlistening.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unlistening.getsockname()[1]}"
        run = cli("compare", "@iris", "-l", "tree", "--scheduler", address)
    assert (run.status, run.err) == (1, f"mlcli: error: no Dask scheduler answers at {address}\n")
