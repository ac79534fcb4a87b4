"""Each limit at its real size, in a process whose memory and processor time are capped."""

import gzip
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="caps need setrlimit")

CAPPED = (
    "import resource; from mlcli.cli.main import run\n"
    "resource.setrlimit(resource.RLIMIT_DATA, (3 << 29, 3 << 29))\n"
    "resource.setrlimit(resource.RLIMIT_CPU, (30, 30)); run()"
)


def header(attributes, kind=b"real"):
    return b"".join(b"@attribute a%d %s\n" % (i, kind) for i in range(attributes)) + b"@data\n"


CASES = {
    "long.csv": (lambda: b"a" * (65 << 20), "64 MiB"),
    "long.csv.gz": (lambda: gzip.compress(b"a" * (1 << 20)) * 4096, "64 MiB"),
    "bomb.csv.gz": (lambda: gzip.compress(b"1\n" * (1 << 19)) * 1024, "200 times"),
    "wide.csv": (lambda: b"a," * 1_000_001, "1,000,000"),
    "wide.arff": (lambda: header(1_000_001), "1,000,000"),
    "sparse.arff": (lambda: header(10_000, b"{f,t}") + b"{}\n" * 50_001, "500,000,000"),
}


@pytest.mark.parametrize("name", CASES)
def test_refusal_names_the_limit(tmp_path, name):
    content, limit = CASES[name]
    (tmp_path / name).write_bytes(content())
    command = [sys.executable, "-c", CAPPED, "info", "-j", "2", tmp_path / name]
    run = subprocess.run(command, capture_output=True, text=True)
    assert run.returncode == 1
    assert limit in run.stderr
    assert "Traceback" not in run.stderr


def test_an_id_is_refused_as_the_class(cli, tmp_path):
    (tmp_path / "d.csv").write_text("x,y\n" + "".join(f"{i % 9},n{i}\n" for i in range(2500)))
    run = cli("train", "d.csv", "-l", "majority")
    assert (run.status, "like an ID" in run.err) == (1, True)
