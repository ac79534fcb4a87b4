"""Run the tests of the committed tree on the newest Python that this machine can get.

Pythons come from the path, pyenv, uv and micromamba. One is passed over if the dependencies have
no wheels for it yet. If none is newer than this one, the script says so and succeeds.
"""

import re
import shutil
import sys
import tempfile
from pathlib import Path

from installs import TEST_TOOLS, Environment, Failure, clone, dependencies, run

# The two exceptions are plain Python, and are published only as source.
WHEELS_ONLY = "--only-binary", ":all:", "--no-binary", "liac-arff,pylatexenc"
MINOR = "import sys; print(sys.version_info.minor if sys.version_info[3] == 'final' else 0)"


def output(program, *words, cwd):
    """What a program prints, or nothing if it is absent or fails."""
    try:
        return run(program, *words, cwd=cwd).strip() if shutil.which(program) else ""
    except Failure:
        return ""


def minor_version(python, scratch):
    printed = output(str(python), "-c", MINOR, cwd=scratch)
    return int(printed) if printed.isdigit() else 0


def downloaded(scratch, minor=None):
    """Python 3.`minor`, or the latest, from each installer that is here. It goes in `scratch`."""
    version, folder = f"3.{minor}" if minor else "3", scratch / f"python-{minor}"
    channel = "--override-channels", "-c", "conda-forge"
    output("micromamba", "create", "-y", "-p", folder, *channel, f"python={version}", cwd=scratch)
    if not folder.exists():
        output("uv", "python", "install", "--no-bin", "-i", folder, version, cwd=scratch)
    return [*folder.glob("bin/python3"), *folder.glob("cpython-*/bin/python3")]


def installed(scratch):
    found = [shutil.which(f"python3.{minor}") for minor in range(sys.version_info.minor, 30)]
    if root := output("pyenv", "root", cwd=scratch):
        versions = Path(root).glob("versions/*/bin/python3")
        found += [each for each in versions if re.fullmatch(r"[\d.]+", each.parents[1].name)]
    return list(filter(None, found))


def newer_pythons(scratch):
    """Each with its minor version, the newest first."""
    at_hand = {minor_version(p, scratch): p for p in [*downloaded(scratch), *installed(scratch)]}
    for minor in range(max(at_hand, default=0), sys.version_info.minor, -1):
        for python in [at_hand[minor]] if minor in at_hand else downloaded(scratch, minor)[:1]:
            yield minor, python


def main():
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        for minor, python in newer_pythons(scratch):
            try:
                environment = Environment(scratch / f"3.{minor}", python)
                environment.pip("install", *WHEELS_ONLY, *dependencies(), *TEST_TOOLS)
            except Failure as failure:
                cause = str(failure).rpartition("\nfailed: ")[0].strip().splitlines()[-3:]
                print(f"Python 3.{minor} cannot get the dependencies:", *cause, sep="\n  ")
                continue
            source = clone(scratch)
            print(f"Python 3.{minor}: {environment.install(source)}", flush=True)
            print(environment.test(source))
            return
        print(f"NOT CHECKED: no usable Python is newer than 3.{sys.version_info.minor} here.")


if __name__ == "__main__":
    main()
