"""WEKA's threshold file: the confusion counts of one label at every cut of its probability."""

from collections.abc import Callable
from typing import BinaryIO

import numpy as np

from mlcli.core.attribute import Attribute
from mlcli.core.dataset import Dataset
from mlcli.core.errors import unknown
from mlcli.core.predictions import Predictions
from mlcli.weka.files import DECIMALS, arff_header
from mlcli.weka.text import quoted


def threshold_curve(predictions: Predictions, label: int) -> Dataset:
    """Rows at or above the threshold are called positive. One with no class is a negative."""
    assert predictions.probabilities is not None
    cuts, places = np.unique(predictions.probabilities[:, label], return_inverse=True)
    positive, weights = predictions.actual == label, predictions.weights
    tp, fp = (
        np.bincount(places, weights * own, len(cuts) + 1)[::-1].cumsum()[::-1]
        for own in (positive, ~positive)
    )
    with np.errstate(all="ignore"):
        precision, recall, size = tp / (tp + fp), tp / tp[0], (tp + fp) / (tp[0] + fp[0])
        columns = {
            "True Positives": tp,
            "False Negatives": tp[0] - tp,
            "False Positives": fp,
            "True Negatives": fp[0] - fp,
            "False Positive Rate": fp / fp[0],
            "True Positive Rate": recall,
            "Precision": precision,
            "Recall": recall,
            "Fallout": fp / (tp + fp),
            "FMeasure": 2 * precision * recall / (precision + recall),
            "Sample Size": size,
            "Lift": np.where(size * tp[0] < 1, np.nan, tp / (size * tp[0])),
            "Threshold": np.append(cuts, cuts[-1] + 1e-5),
        }
    return Dataset(tuple(map(Attribute, columns)), np.array(list(columns.values())))


def label_number(target: Attribute, label: str | None) -> int:
    if label is not None and label not in target.values:
        raise unknown("label", label, target.values)
    return 0 if label is None else target.values.index(label)


def curve_writer(curve: Dataset, path: str) -> Callable[[BinaryIO], None]:
    """CSV or ARFF, by the file's ending."""
    from mlcli.io.write import Writer

    head = arff_header("ThresholdCurve", curve.attributes)
    if path.lower().endswith(".csv"):
        head = f"{','.join(map(quoted, curve.names))}\n"

    def write(file: BinaryIO) -> None:
        file.write(head.encode())
        Writer(curve, "arff", DECIMALS, quote=quoted).write(curve, file, header=False)

    return write
