"""`checked_build.py ARGUMENTS`: run pytest on a copy whose kernels have bounds checks."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
COPY = ROOT / "build" / "checked-copy"


def build():
    """Returns the environment in which Python imports the copy."""
    unbuilt = shutil.ignore_patterns("*.so", "*.pyd", "__pycache__")
    for source, target in ("mlcli", "mlcli"), ("datasets", "mlcli/datasets"), ("tests", "tests"):
        shutil.rmtree(COPY / target, ignore_errors=True)
        shutil.copytree(ROOT / source, COPY / target, ignore=unbuilt)
    shutil.copytree(ROOT / "LICENSES", COPY / "LICENSES", dirs_exist_ok=True)
    for name in "setup.py", "pyproject.toml", "README.md", "LICENSE":
        shutil.copy2(ROOT / name, COPY)
    environment = os.environ | {"MLCLI_BOUNDS_CHECKS": "1", "PYTHONPATH": str(COPY)}
    # A failed build leaves plain Python, on which the checks would prove nothing.
    compiled = (
        f"import mlcli.core.kernels as k; assert k.is_compiled() and {str(COPY)!r} in k.__file__"
    )
    for words in ["setup.py", "--quiet", "build_ext", "--inplace"], ["-c", compiled]:
        subprocess.run([sys.executable, *words], cwd=COPY, env=environment, check=True)
    return environment


if __name__ == "__main__":
    pytest = [sys.executable, "-m", "pytest", *sys.argv[1:]]
    sys.exit(subprocess.run(pytest, cwd=COPY, env=build(), check=False).returncode)
