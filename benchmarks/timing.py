"""Timing whole processes. Nothing large is imported: a child's peak memory starts at ours."""

import os
import re
import subprocess
import sys
import threading
import time
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
WORK = HERE.parent / "build" / "bench"
MLCLI = str(Path(sys.executable).with_name("mlcli"))
# Every Python program gets compiled bytecode, whatever the caller's settings.
UNWANTED = ("PYTHONDONTWRITEBYTECODE", "PYTHONUNBUFFERED")
ENVIRONMENT = {name: value for name, value in os.environ.items() if name not in UNWANTED}
ENVIRONMENT["PYTHONPYCACHEPREFIX"] = str(WORK / "bytecode")
SLOW_SECONDS = 3
# Each program's last match is its figure for held-out rows. Accuracies come with their unit.
ACCURACIES = [
    (r"^(?:crossval|test) +\d+ +\d+ +([\d.]+)%", 0.01),
    (r"^Correctly Classified Instances +\d+ +([\d.]+)", 0.01),
    (r"^(?:overall )?accuracy:? +([\d.]+)", 1),
]
RMSE = r"^(?:test +\d+ +|rmse |Root mean squared error +)([\d.]+)"


class RunError(Exception):
    """A program failed."""


@dataclass
class Timing:
    """If `stopped`, the run was cut short, and its time and memory are lower bounds."""

    seconds: float
    megabytes: float
    output: str
    stopped: bool = False

    def cells(self):
        more = ">" * self.stopped
        return f"{more}{self.seconds:.2f}", f"{more}{self.megabytes:.0f}"

    def error(self):
        """The share of wrong labels, or else the root mean squared error."""
        if self.stopped:
            return ""
        for pattern, unit in ACCURACIES:
            if found := re.findall(pattern, self.output, re.MULTILINE):
                return f"{1 - float(found[-1]) * unit:.1%}"
        found = re.findall(RMSE, self.output, re.MULTILINE)
        return f"{float(found[-1]):.3f}" if found else ""


def run_once(command, limit=3600):
    with (WORK / "output").open("wb+") as output:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=output, stderr=output, cwd=WORK, env=ENVIRONMENT)
        guard = threading.Timer(limit, process.kill)
        guard.start()
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        guard.cancel()
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(max(0, output.seek(0, os.SEEK_END) - 200_000))
        text = output.read().decode(errors="replace")
    # WEKA exits with 0 after an error.
    if seconds < limit and (status or "xception" in text):
        raise RunError(f"failed: {' '.join(map(str, command))}\n{text[-2000:]}")
    kilobytes = usage.ru_maxrss / (1024 if sys.platform == "darwin" else 1)
    return Timing(seconds, kilobytes / 1024, text, seconds >= limit)


def measure(command, limit=3600):
    """The median of three or five runs or, of a slow command, the first run."""
    runs = [run_once(command, limit)]
    if runs[0].seconds < SLOW_SECONDS:
        runs += [run_once(command, limit) for _ in range(4 if runs[0].seconds < 0.5 else 2)]
    return sorted(runs, key=lambda run: run.seconds)[len(runs) // 2]


def python(script, *arguments):
    return [sys.executable, HERE / script, *arguments]


def dataset(name, part=""):
    """The stem of the ARFF and CSV copies of a data set, which are made when first asked for.

    `part` is "train" or "test". A generated set is all for training, and has a test set besides.
    """
    stem = Path(name.lstrip("@")).stem
    kind, _, rows = stem.rpartition("-")
    if rows.isdecimal() and part == "test":
        name = stem = f"{kind}-test-{min(int(rows), 10_000)}"
    elif part and not rows.isdecimal():
        stem = f"{stem}-{part}"
    if not (WORK / f"{stem}.csv").exists():
        run_once(python("synthetic.py", WORK, name, stem))
    return stem


def texts(file):
    """A file of texts.py, made when first asked for."""
    if not (WORK / file).exists():
        run_once(python("texts.py", WORK, Path(file).stem))
    return file


def public(folder, *names):
    """Those of these data sets that are in the `--data` folder."""
    paths = [folder / f"{name}.arff" for name in names] if folder else []
    return [str(path.resolve()) for path in paths if path.exists()]


def heading(title, *columns):
    print(f"\n### {title}\n")
    row(*columns)
    row("---", *["--:"] * (len(columns) - 1))


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)
