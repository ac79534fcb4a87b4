"""Install the committed tree in every supported way, outside the checkout, and use it.

The wheel is also tested against the oldest dependencies that pyproject.toml allows.
"""

import sys
import tempfile
from pathlib import Path

import openpyxl
from installs import TEST_TOOLS, Environment, clone, dependencies, run


def try_everything(environment, source):
    """In an environment that has nothing but mlcli and what it requires."""
    with tempfile.TemporaryDirectory() as folder:
        book = openpyxl.Workbook()
        for row in ("size", "kind"), (1, "small"), (2, "small"), (9, "big"):
            book.active.append(row)
        book.save(Path(folder, "book.xlsx"))
        script = source / "scripts" / "try_everything.py"
        return run(environment.python, "-I", script, "book.xlsx", cwd=folder).splitlines()[-1]


def main():
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        source, dist = clone(scratch), scratch / "dist"
        # This builds the wheel from the sdist, so it checks both.
        run(sys.executable, "-m", "build", "--outdir", dist, source, cwd=scratch)
        (wheel,), (sdist,) = dist.glob("*.whl"), dist.glob("*.tar.gz")

        plain = Environment(scratch / "plain")
        for way, package in ("wheel", wheel), ("git URL", f"git+{source.as_uri()}"):
            print(f"{way}: {plain.install(package)}; {try_everything(plain, source)}", flush=True)
        absent = {"CC": str(scratch / "no-compiler")}
        print("no compiler:", plain.install(sdist, mode="pure Python", env=absent), flush=True)

        oldest = Environment(scratch / "oldest")
        pins = [each.replace(">=", "==") for each in dependencies()]
        version = oldest.install(wheel, *pins, *TEST_TOOLS, "pandas<3")
        print(f"oldest dependencies: {version}; {oldest.test(source)}")


if __name__ == "__main__":
    main()
