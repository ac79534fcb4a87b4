"""Why a row gets its answer: the attributes that moved its score most."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from mlcli.core.dataset import Dataset
from mlcli.core.learner import Schema
from mlcli.core.threads import blocks
from mlcli.learners.boost.binned import Binned
from mlcli.learners.boost.routing_kernel import Router, add_effects

if TYPE_CHECKING:
    from mlcli.learners.boost.predictor import FittedBoost

MOST_EFFECTS = 3
_ROWS_PER_TASK = 256


def reasons(model: "FittedBoost", data: Dataset, schema: Schema) -> Iterator[str]:
    outputs, bins = model.outputs, model.bins
    for rows in blocks(len(data), _ROWS_PER_TASK):
        part = data.take(np.arange(rows.start, rows.stop, dtype=np.int32))
        asked = np.zeros(len(part), np.int32)
        if outputs.classes:
            asked[:] = model.predict(part)[:, outputs.labels].argmax(axis=1)
        effects = np.zeros((len(part), len(bins)))
        router = Router(Binned(bins, [part]), model.trees)
        add_effects(router, model.trees, len(outputs), asked % len(outputs), effects)
        # The second of two classes has no output of its own: its log odds are the first's, negated.
        effects *= np.where(asked < len(outputs), outputs.unit, -1)[:, None]
        largest = np.argsort(-np.abs(effects), kind="stable")[:, :MOST_EFFECTS]
        cells = {j: part.column(bins.attributes[j]) for j in np.unique(largest).tolist()}
        for row, columns in enumerate(largest.tolist()):
            phrases = []
            for j in columns:
                if effect := effects[row, j]:
                    attribute = data.attributes[bins.attributes[j]]
                    phrases.append(
                        f"{attribute.name} = {attribute.text(cells[j][row])} ({effect:+.3g})"
                    )
            label = schema[-1].values[outputs.labels[asked[row]]] if outputs.classes else None
            start = "" if label is None else f"log odds of {label}: "
            yield start + ", ".join(phrases) if phrases else "no attribute changes the answer"
