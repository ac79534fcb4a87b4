"""Drawing a report's pictures into bytes that no setting of the user's, and no clock, changes."""

import io
import logging
import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from typing import Any

from mlcli.report.document import Report

_NO_STAMPS: dict[str, dict[str, Any]] = {
    "png": {"Software": None},
    "svg": {"Date": None, "Creator": None, "Format": None, "Type": None},
    "pdf": {"CreationDate": None, "Creator": None, "Producer": None},
}


@dataclass(frozen=True)
class Image:
    title: str
    content: bytes


def images(report: Report, format: str, most: int | None = None) -> list[Image]:
    """The first `most` pictures of the report, as `svg`, `png` or `pdf`."""
    found = []
    with _studio():
        from mlcli.report.pictures.text import choose_fonts

        for picture in islice(report.pictures(), most):
            choose_fonts(picture, viewer_has_fonts=format == "svg")
            file = io.BytesIO()
            picture.savefig(file, format=format, metadata=_NO_STAMPS[format])
            found.append(Image(" ".join(picture.get_suptitle().split()), file.getvalue()))
    return found


@contextmanager
def _studio() -> Iterator[None]:
    """matplotlib with our settings alone, and without its remarks on fonts and the user's own."""
    log = logging.getLogger("matplotlib")
    level, backend = log.level, os.environ.pop("MPLBACKEND", None)
    log.setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", DeprecationWarning)
            warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not")
            import matplotlib
            import numpy as np

            from mlcli.report.pictures.style import SETTINGS

            with matplotlib.rc_context(), np.errstate(all="ignore"):
                matplotlib.rcdefaults()
                matplotlib.rcParams.update(SETTINGS)
                yield
    finally:
        log.setLevel(level)
        if backend is not None:
            os.environ["MPLBACKEND"] = backend
