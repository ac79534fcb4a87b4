"""The candidates of `auto`: unlike learners, as far as each suits the data and its size."""

from dataclasses import dataclass

from mlcli.core.dataset import Dataset
from mlcli.learners.pipeline import Pipeline


@dataclass(frozen=True)
class Entry:
    """A `readable` model can be followed by hand. It is always tried in full, to be reported."""

    pipeline: Pipeline
    readable: bool = False


def portfolio(data: Dataset, effort: float) -> list[Entry]:
    specs = ["boost", "mlp:hidden=128x64", "forest"]
    if len(data) <= 10_000 * effort:
        specs += ["svm", "svm:c=10"]
    readable = ["tree", "linear:ridge=1" if data.task == "regression" else "logistic:ridge=1"]
    return [Entry(Pipeline.parse(spec), spec in readable) for spec in specs + readable]
