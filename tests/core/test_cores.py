import contextvars
import math
import os

import pytest

from mlcli.core import cores
from mlcli.core.threads import jobs

V1 = "4:cpuset:/\n3:cpu,cpuacct:/docker/a:b\n0::/\n"


@pytest.mark.parametrize(
    ("membership", "files", "quota"),
    [
        (None, {}, math.inf),
        ("0::/\n", {"cpu.max": "max 100000\n"}, math.inf),
        ("0::/\n", {"cpu.max": "150000 100000\n"}, 1.5),
        ("0::/pod/job\n", {"pod/job/cpu.max": "800 100\n", "pod/cpu.max": "300 100\n"}, 3),
        ("0::/pod/job\n", {"pod/job/cpu.max": "200 100\n", "pod/cpu.max": "max 100\n"}, 2),
        (V1, {"cpu/cpu.cfs_quota_us": "50000\n", "cpu/cpu.cfs_period_us": "100000\n"}, 0.5),
        (V1, {"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, math.inf),
    ],
)
def test_the_quota_of_a_control_group(tmp_path, membership, files, quota):
    files = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in (files | {"proc/self/cgroup": membership} if membership else {}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert cores.cpu_quota(tmp_path) == quota


@pytest.mark.parametrize(("quota", "threads"), [(0.5, 1), (2.5, 3), (99, 8), (math.inf, 8)])
def test_threads_follow_the_quota(monkeypatch, quota, threads):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(8), raising=False)
    monkeypatch.setattr(cores, "cpu_quota", lambda: quota)
    assert contextvars.Context().run(jobs) == threads
