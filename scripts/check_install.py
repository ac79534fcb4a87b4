"""Install the committed tree in every supported way, outside the checkout, and run the main job.

The wheel is also tested against the oldest dependencies that pyproject.toml allows.
"""

import os
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SCRIPTS = "Scripts" if os.name == "nt" else "bin"


def run(*command, cwd, env=None):
    done = subprocess.run(
        [str(word) for word in command],
        cwd=cwd,
        env=os.environ | (env or {}),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    if done.returncode:
        sys.exit(f"{done.stdout}\nfailed: {' '.join(map(str, command))}")
    return done.stdout


def check(name, folder, *requirements, mode="compiled", env=None):
    """Install into the environment in `folder`, in place of any mlcli that is there."""
    programs = folder / "venv" / SCRIPTS
    pip = programs / "python", "-m", "pip"
    if not programs.exists():
        folder.mkdir()
        run(sys.executable, "-m", "venv", "venv", cwd=folder)
    run(*pip, "uninstall", "--yes", "mlcli", cwd=folder)
    run(*pip, "install", "--no-cache-dir", *requirements, cwd=folder, env=env)
    version = run(programs / "mlcli", "--version", cwd=folder).strip()
    if not version.endswith(f"({mode})"):
        sys.exit(f"{name}: expected {mode}, but got {version}")
    run(programs / "mlcli", "train", "@iris", "--split", "50/25/25", "-o", "m", cwd=folder)
    run(programs / "mlcli", "test", "m", "@iris", "--require", "accuracy>0.9", cwd=folder)
    run(programs / "mlcli", "crossval", "@iris", "--require", "correct=144", cwd=folder)
    print(f"{name}: {version}", flush=True)


def oldest_dependencies():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = [each for group in project["optional-dependencies"].values() for each in group]
    return [each.replace(">=", "==") for each in project["dependencies"] + extras]


def main():
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        source, dist, newest, oldest = (scratch / n for n in ("source", "dist", "new", "old"))
        run("git", "clone", "--quiet", ROOT, source, cwd=scratch)
        run(sys.executable, "-m", "build", "--outdir", dist, source, cwd=scratch)
        (wheel,), (sdist,) = dist.glob("*.whl"), dist.glob("*.tar.gz")
        check("wheel", newest, wheel)
        check("sdist", newest, sdist)
        check("git URL", newest, f"git+{source.as_uri()}")
        absent = {"CC": str(scratch / "no-compiler")}
        check("no compiler", newest, sdist, mode="pure Python", env=absent)

        tools = "pytest", "pytest-xdist", "hypothesis", "openpyxl", "pandas<3"
        check("oldest dependencies", oldest, wheel, *oldest_dependencies(), *tools)
        # Without its sources, the clone's tests can only import the installed package.
        run("git", "rm", "-r", "--quiet", "mlcli", cwd=source)
        python = oldest / "venv" / SCRIPTS / "python"
        # The manual shows the layout of the newest click.
        tests = "-m", "pytest", "-q", "-n", "auto", "--ignore", "tests/test_docs.py"
        print("  tests:", run(python, *tests, cwd=source).splitlines()[-1])


if __name__ == "__main__":
    main()
