"""Record WEKA 3.9.6's output for the tests. Needs Java.

python tests/weka/record.py FAMILY "J48 -t @iris"...   adds to recorded/FAMILY.txt
python tests/weka/record.py                            renews everything
"""

import json
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import mlcli
from mlcli.weka.flags import resolve
from mlcli.weka.run import JOBS

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
sys.path.insert(0, str(ROOT / "benchmarks"))

from peers import weka_command  # noqa: E402

# Ten folds, or as many as there are rows.
FOLDS = {
    path.stem: min(len(data), 10)
    for path in sorted((ROOT / "datasets").glob("*.arff"))
    if (data := mlcli.read(path)).task == "classification"
}
APPROXIMATE = [
    "Logistic -R 0.1 -t @diabetes -x 5",
    "Logistic -R 1 -t @contact-lenses -x 3",
]


def weka(line: str) -> str:
    name, *words = shlex.split(line)
    words = [str(ROOT / "datasets" / f"{w[1:]}.arff") if w[0] == "@" else w for w in words]
    java, *options = weka_command()
    command = [java, "-Duser.timezone=UTC", *options, resolve(name, JOBS), *words]
    run = subprocess.run(command, cwd=HERE / "data", capture_output=True, text=True, check=True)
    assert run.stdout, f"{line}: {run.stderr}"
    return re.sub(r"(?m)^(Time taken.*: ).*( seconds)$", r"\g<1>0\2", run.stdout)


def confusion(line: str) -> list[list[int]]:
    rows = weka(line).rpartition("classified as\n")[2].strip().splitlines()
    return [[int(cell) for cell in row.partition("|")[0].split()] for row in rows]


def record(path: Path, lines: list[str], mode: str = "w") -> None:
    texts = [f"#### {line}\n{weka(line)}" for line in lines]
    with path.open(mode) as file:
        file.writelines(texts)


def main() -> None:
    weka_command()
    if sys.argv[1:]:
        record(HERE / "recorded" / f"{sys.argv[1]}.txt", sys.argv[2:], "a")
        return
    for path in HERE.glob("recorded/*.txt"):
        record(path, re.findall(r"(?m)^#### (.*)", path.read_text()))
    record(HERE / "approximate.txt", APPROXIMATE)
    with ThreadPoolExecutor(2) as pool:
        lines = [
            f"{c} -t @{name} -x {FOLDS[name]} -o -v" for c in ("J48", "IBk -K 5") for name in FOLDS
        ]
        matrices = zip(lines, pool.map(confusion, lines), strict=True)
        entries = (f" {json.dumps(line)}: {json.dumps(matrix)}" for line, matrix in matrices)
        (HERE / "confusion.json").write_text("{\n" + ",\n".join(entries) + "\n}\n")
    lab = ROOT / "examples" / "weka-lab"
    with tempfile.TemporaryDirectory() as out:
        settings = [f"WEKA={shlex.join(weka_command())}", f"OUT={out}"]
        subprocess.run(["make", "-s", "-C", lab, *settings], check=True, capture_output=True)
        shutil.copy(Path(out, "results.txt"), lab / "expected.txt")


if __name__ == "__main__":
    main()
