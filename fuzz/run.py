"""`run.py SECONDS [SEED]`: build a copy with bounds checks, and run both fuzzers on it."""

import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT / "scripts"))

from checked_build import build  # noqa: E402


def main(seconds, seed="1"):
    environment = build()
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
