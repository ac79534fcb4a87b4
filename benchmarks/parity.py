"""Run WEKA 3.9.6 beside `mlcli weka`, and compare all the output but the "Time taken" lines.

    python benchmarks/parity.py [FOLDER_OR_FILE]... [--alone] [--only TEXT] [--diff]

The data is WEKA's samples, where they can be fetched, and any ARFF files that are named. WEKA's
answers are kept in build/parity/, so only the first run is slow. Status 1 means that some pair
differs in a way that parity_verdicts.py does not account for.
"""

import argparse
import difflib
import hashlib
import io
import os
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import chdir, redirect_stderr, redirect_stdout
from functools import cache
from pathlib import Path

from parity_cases import Case, cases
from parity_verdicts import IDENTICAL, UNEXPLAINED, judge
from peers import PEERS, weka_command, weka_samples

from mlcli.cli.main import main as mlcli_main

WORK = PEERS.parent / "parity"


@cache
def _digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def answer_file(case: Case) -> Path:
    key = f"{case.words[0]} {case} {_digest(case.data)} {case.files}"
    return WORK / f"{hashlib.sha256(key.encode()).hexdigest()[:24]}.txt"


def weka_output(case: Case) -> str:
    kept = answer_file(case)
    if not kept.exists():
        java, *options = weka_command()
        settings = ["-Dfile.encoding=UTF-8", "-Duser.language=en", "-Duser.timezone=UTC"]
        command = [java, *settings, *options, *case.words]
        run = subprocess.run(command, cwd=WORK, capture_output=True, check=True)
        # WEKA's status is 0 even when it fails, and an empty answer must not be kept.
        if not run.stdout:
            return f"WEKA failed: {run.stderr.decode()[-300:]}"
        kept.write_bytes(run.stdout)
    return kept.read_text(encoding="utf-8")


def our_output(case: Case) -> str:
    out, errors = io.TextIOWrapper(io.BytesIO(), "utf-8"), io.StringIO()
    with chdir(WORK), redirect_stdout(out), redirect_stderr(errors):
        status = mlcli_main(["weka", *case.words])
    out.seek(0)
    return errors.getvalue() if status else out.read()


def without_times(text: str) -> list[str]:
    return [
        line.split(":")[0] if line.startswith("Time taken") else line for line in text.split("\n")
    ]


def collect(places: list[Path], only: str) -> list[Case]:
    paths = [
        path.resolve()
        for place in places
        for path in (sorted(place.glob("*.arff")) if place.is_dir() else [place])
    ]
    found = [case for path in paths for case in cases(path) if only in f"{case.group} {case}"]
    WORK.mkdir(parents=True, exist_ok=True)
    for name, text in {name: text for case in found for name, text in case.files.items()}.items():
        (WORK / name).write_text(text)
    return found


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.split("\n")[0])
    parser.add_argument("data", nargs="*", type=Path, help="ARFF files, or folders of them")
    parser.add_argument("--only", default="", help="run the command lines that hold this text")
    parser.add_argument("--diff", action="store_true", help="show the explained differences too")
    parser.add_argument("--alone", action="store_true", help="leave out WEKA's samples")
    arguments = parser.parse_args()
    samples = [] if arguments.alone else [weka_samples() or PEERS.parent.parent / "datasets"]
    found = collect([*samples, *arguments.data], arguments.only)
    if not found:
        parser.error("no command line is left to run")
    weka_command()
    verdicts: dict[str, Counter[str]] = {}
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for case, answer in zip(found, pool.map(weka_output, found), strict=True):
            theirs, ours = without_times(answer), without_times(our_output(case))
            verdict = judge(case, theirs, ours)
            verdicts.setdefault(case.group, Counter())[verdict] += 1
            if verdict == UNEXPLAINED or (arguments.diff and verdict != IDENTICAL):
                changes = list(difflib.unified_diff(theirs, ours, n=0, lineterm=""))[2:]
                removed, added = ([c[:150] for c in changes if c[0] == sign][:3] for sign in "-+")
                print(f"{verdict}: {case}", *removed, *added, sep="\n    ", flush=True)

    verdicts["All"] = sum(verdicts.values(), Counter())
    print(f"\n{len({case.data for case in found})} data sets\n{'':<24}pairs  identical  others")
    for group, counts in verdicts.items():
        others = ", ".join(f"{n} {name}" for name, n in counts.most_common() if name != IDENTICAL)
        print(f"{group:<24}{counts.total():>5}{counts[IDENTICAL]:>11}  {others}".rstrip())
    return int(verdicts["All"][UNEXPLAINED] > 0)


if __name__ == "__main__":
    sys.exit(main())
