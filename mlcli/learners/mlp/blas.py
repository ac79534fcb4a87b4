"""The matrix product that kernels can call without the GIL."""

import ctypes
from functools import cache

from mlcli.core.threads import adopt_blas


@cache
def sgemm_address() -> int:
    """Where BLAS's single-precision product is, or 0 if it does not take 32-bit sizes."""
    from scipy.linalg import cython_blas

    adopt_blas()
    capsule = cython_blas.__pyx_capi__["sgemm"]
    name_of = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)
    pointer_of = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
    signature = name_of(("PyCapsule_GetName", ctypes.pythonapi))(capsule)
    if not signature.startswith(b"void (char *, char *, int *, int *, int *, "):
        return 0
    return int(pointer_of(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, signature))
