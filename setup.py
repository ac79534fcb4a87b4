"""Compiles every `*_kernel.py`. Where that fails, the same files run as plain Python."""

import os
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, find_packages, setup
from setuptools.command.build_ext import build_ext
from setuptools.errors import BaseError, CCompilerError

CHECKED = os.environ.get("MLCLI_BOUNDS_CHECKS") == "1"
# One copy of Cython's memoryview support, instead of one in each kernel, builds and loads faster.
SHARED_UTILITY = "mlcli.core._cyutility"
# Fused multiply-adds would make results differ between processors. Traps and errno, which nothing
# reads, would keep loops from being vectorised. None of these flags changes a value.
FLAGS = ["-O3", "-g0", "-ffp-contract=off", "-fno-trapping-math", "-fno-math-errno"]


class BuildKernels(build_ext):
    """Builds all the kernels or none, since a compiled kernel cannot call an uncompiled one."""

    def build_extensions(self):
        if self.compiler.compiler_type != "msvc":
            for extension in self.extensions:
                extension.extra_compile_args = FLAGS
        self.parallel = self.parallel or os.cpu_count()
        try:
            super().build_extensions()
        except (BaseError, CCompilerError) as error:
            self.warn(f"compiling failed, so every kernel will run as plain Python: {error}")
            for extension in self.extensions:
                built, in_place = self.get_ext_fullpath, self.get_ext_filename
                Path(built(extension.name)).unlink(missing_ok=True)
                Path(in_place(extension.name)).unlink(missing_ok=True)
            self.extensions = []


def extensions():
    kernels = [
        Extension(".".join(path.with_suffix("").parts), [path.as_posix()])
        for path in sorted(Path("mlcli").rglob("*_kernel.py"))
    ]
    return cythonize(
        [*kernels, Extension(SHARED_UTILITY, [])],
        build_dir="build/checked" if CHECKED else "build/cython",
        nthreads=os.cpu_count(),
        shared_utility_qualified_name=SHARED_UTILITY,
        compiler_directives={
            "language_level": 3,
            "boundscheck": CHECKED,
            "initializedcheck": CHECKED,
            "wraparound": False,
            "cdivision": True,
            # No kernel's object is pickled, and the code for it is a quarter of a class's build.
            "auto_pickle": False,
            "show_performance_hints": not CHECKED,
        },
    )


# Where processes are spawned, the workers of `cythonize` import this file.
if __name__ == "__main__":
    setup(
        packages=[*find_packages(include=["mlcli*"]), "mlcli.datasets"],
        package_dir={"mlcli": "mlcli", "mlcli.datasets": "datasets"},
        ext_modules=extensions(),
        cmdclass={"build_ext": BuildKernels},
    )
