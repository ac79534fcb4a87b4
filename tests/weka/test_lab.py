"""The lab Makefile gives under `mlcli weka` what it gave under WEKA."""

import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

LAB = Path(__file__).parents[2] / "examples" / "weka-lab"


@pytest.mark.skipif(not (shutil.which("make") and shutil.which("awk")), reason="needs make and awk")
def test_lab_gives_wekas_results(tmp_path):
    weka = shlex.join([sys.executable, "-m", "mlcli", "weka"])
    subprocess.run(["make", "-s", "-C", LAB, f"WEKA={weka}", f"OUT={tmp_path}"], check=True)
    assert (tmp_path / "results.txt").read_text() == (LAB / "expected.txt").read_text()
