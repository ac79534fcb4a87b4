"""What a format cannot hold, which is never dropped unasked."""

import numpy as np

from mlcli.core.dataset import Dataset
from mlcli.core.errors import note
from mlcli.io.source import excerpt


def check_losses(data: Dataset, format: str, allowed: bool) -> None:
    """Refuse to write what would not read back, or only say so if that is `allowed`."""
    losses = _arff_losses(data) if format == "arff" else _csv_losses(data)
    if losses and not allowed:
        other = "CSV" if format == "arff" else "ARFF"
        raise data.error(
            f"{format.upper()} cannot hold {losses[0]}; write {other}, or accept that with --lossy"
        )
    for loss in losses:
        note(f"{format.upper()} does not keep {loss}")


def _arff_losses(data: Dataset) -> list[str]:
    return [
        f"the fractions of a millisecond in {excerpt(attribute.name)}"
        for index, attribute in enumerate(data.attributes)
        if attribute.type == "date" and (data.column(index) % 1 > 0).any()
    ]


def _csv_losses(data: Dataset) -> list[str]:
    losses = ["the row weights"] if (data.weights != 1).any() else []
    for index, attribute in enumerate(data.attributes):
        odd = [i for i, v in enumerate(attribute.values) if v in ("", "?") or v != v.strip()]
        if odd and (used := np.intersect1d(odd, data.column(index))).size:
            value = excerpt(attribute.text(used[0]))
            losses.append(f"the value {value} of {excerpt(attribute.name)}")
    return losses
