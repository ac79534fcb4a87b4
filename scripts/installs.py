"""What the checks of an installed mlcli share: a clone, virtual environments, and the tests."""

import os
import subprocess
import sys
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SCRIPTS = "Scripts" if os.name == "nt" else "bin"
TEST_TOOLS = ["pytest", "pytest-xdist", "hypothesis", "openpyxl", "pandas"]


class Failure(SystemExit):
    """A command failed. Unless it is caught, the script ends with the command's output."""


def run(*command, cwd, env=None):
    # A PYTHONPATH could put the checkout in place of the installed package.
    inherited = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(
        [str(word) for word in command],
        cwd=cwd,
        env=inherited | (env or {}),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    )
    if done.returncode:
        raise Failure(f"{done.stdout}\nfailed: {' '.join(map(str, command))}")
    return done.stdout


def dependencies():
    """Those of every extra too."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = [each for group in project["optional-dependencies"].values() for each in group]
    return project["dependencies"] + extras


def clone(scratch):
    """The committed tree."""
    run("git", "clone", "--quiet", ROOT, "source", cwd=scratch)
    return scratch / "source"


class Environment:
    """A new virtual environment, and a folder to work in."""

    def __init__(self, folder, python=sys.executable):
        folder.mkdir()
        run(python, "-m", "venv", "venv", cwd=folder)
        self.folder = folder
        self.python, self.program = (folder / "venv" / SCRIPTS / n for n in ("python", "mlcli"))

    def pip(self, *words, env=None):
        run(self.python, "-m", "pip", *words, cwd=self.folder, env=env)

    def mlcli(self, *words):
        return run(self.program, *words, cwd=self.folder)

    def install(self, source, *others, mode="compiled", env=None):
        """Install mlcli in place of any that is there, and run its main job."""
        self.pip("uninstall", "--yes", "mlcli")
        # A cached wheel would stand in for the build that is to be checked.
        self.pip("install", "--no-cache-dir", source, *others, env=env)
        version = self.mlcli("--version").strip()
        if not version.endswith(f"({mode})"):
            raise Failure(f"{source}: expected {mode}, but got {version}")
        self.mlcli("train", "@iris", "--split", "50/25/25", "-o", "m")
        self.mlcli("test", "m", "@iris", "--require", "accuracy>0.9")
        self.mlcli("crossval", "@iris", "--require", "correct=144")
        return version

    def test(self, source):
        """Run a clone's tests, and return their last line. The clone loses its package."""
        # Without its sources, the tests can only import the installed package.
        run("git", "rm", "-r", "--quiet", "mlcli", cwd=source)
        # These two check the sources, and the manual shows the layout of the newest click.
        ignored = "--ignore", "tests/test_docs.py", "--ignore", "tests/test_imports.py"
        options = "-q", "-n", "auto", "--dist", "loadfile", *ignored
        return run(self.python, "-m", "pytest", *options, cwd=source).splitlines()[-1]
