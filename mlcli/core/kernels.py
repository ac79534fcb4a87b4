"""Which kernels run as machine code. Each is compiled, or fails to be, on its own."""

from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path


def compiled_kernels() -> list[bool]:
    """For each kernel, whether Python will import a compiled module in place of its source."""
    return [
        any(source.with_suffix(suffix).exists() for suffix in EXTENSION_SUFFIXES)
        for source in Path(__file__).parent.parent.rglob("*_kernel.py")
    ]


def is_compiled() -> bool:
    return all(compiled_kernels())


def mode() -> str:
    compiled = compiled_kernels()
    if all(compiled):
        return "compiled"
    part = f" in {compiled.count(False)} of {len(compiled)} kernels" if any(compiled) else ""
    return f"pure Python{part}"
