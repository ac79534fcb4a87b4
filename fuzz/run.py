"""`run.py SECONDS [SEED]`: build a copy with bounds checks, and run both fuzzers on it."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
COPY = ROOT / "build" / "fuzz"


def main(seconds, seed="1"):
    unbuilt = shutil.ignore_patterns("*.so", "*.pyd", "__pycache__")
    shutil.copytree(ROOT / "mlcli", COPY / "mlcli", ignore=unbuilt, dirs_exist_ok=True)
    shutil.copytree(ROOT / "datasets", COPY / "mlcli" / "datasets", dirs_exist_ok=True)
    shutil.copy2(ROOT / "setup.py", COPY)
    environment = os.environ | {"MLCLI_BOUNDS_CHECKS": "1", "PYTHONPATH": str(COPY)}
    build = [sys.executable, "setup.py", "--quiet", "build_ext", "--inplace"]
    subprocess.run(build, cwd=COPY, env=environment, check=True, stdout=subprocess.DEVNULL)
    fuzzers = [
        subprocess.Popen([sys.executable, ROOT / "fuzz" / script, *words], env=environment)
        for script, words in [
            ("readers.py", ["--seconds", seconds, "--seed", seed]),
            ("model.py", [seconds, seed]),
        ]
    ]
    sys.exit(max(abs(fuzzer.wait()) for fuzzer in fuzzers))


if __name__ == "__main__":
    main(*sys.argv[1:])
