"""Why a network answers as it does: how far its scores would move without each input."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

import numpy as np

from mlcli.core.arrays import Floats
from mlcli.core.dataset import Dataset
from mlcli.core.learner import Schema
from mlcli.learners.sums.blocks import row_blocks
from mlcli.learners.sums.reasons import top_words

if TYPE_CHECKING:
    from mlcli.learners.mlp.network import Network

_MOST_INPUTS = 5
_FUNCTIONS: dict[str, Callable[[Floats], Floats]] = {
    "relu": lambda sums: np.maximum(sums, 0),
    "tanh": np.tanh,
    "sigmoid": lambda sums: (1 + np.tanh(sums / 2)) / 2,
}


def reasons(network: "Network", data: Dataset, schema: Schema) -> Iterator[str]:
    """For each row, the inputs that move the answer most, each against that input being 0."""
    first, names = network.shape.matrices(network.weights)[0], network.inputs.names(schema)
    read, labels = network.inputs.reader(data), [schema[-1].values[i] for i in network.labels]
    for block in row_blocks(len(data), len(names)):
        rows = read(block)
        for row, dense in enumerate(rows.dense):
            stored = slice(rows.starts[row], rows.starts[row + 1])
            inputs = np.concatenate([np.flatnonzero(dense), len(dense) + rows.columns[stored]])
            parts = np.append(dense[dense != 0], rows.values[stored])[:, None] * first[1 + inputs]
            sums = first[0] + parts.sum(axis=0)
            scores = _scores(network, np.vstack([sums, sums - parts]))
            if len(labels) > 1:
                best, rival = np.argsort(-scores[0], kind="stable")[:2]
                head = f"score of {labels[best]} over {labels[rival]}"
                answers = scores[:, best] - scores[:, rival]
            else:
                head, answers = schema[-1].name, scores[:, 0] * network.scale.deviation
            effects = answers[0] - answers[1:]
            largest = np.argsort(-np.abs(effects), kind="stable")[:_MOST_INPUTS]
            listed = ", ".join(f"{names[inputs[i]]} ({effects[i]:+.3g})" for i in largest)
            yield f"{head}: {listed or 'every input is 0'}"


def telling_words(network: "Network", schema: Schema) -> Iterator[str]:
    """The words that raise each score most, in a row whose other inputs are all 0."""
    words = {each.name for each in schema if each.is_word}
    if not words or len(network.labels) == 1:
        return
    first, names = network.shape.matrices(network.weights)[0], network.inputs.names(schema)
    effects = _scores(network, first[0] + first[1:]) - _scores(network, first[:1])
    is_word = np.array([name in words for name in names], np.bool_)
    if not len(network.labels):
        head = f"Most telling for {schema[-1].name} (each word alone):"
        yield from top_words(head, names, effects[:, 0] * network.scale.deviation, is_word)
    leads = effects - effects.mean(axis=1, keepdims=True)
    for label, lead in zip(network.labels.tolist(), leads.T, strict=False):
        head = f"Most telling for {schema[-1].values[label]} (each word alone):"
        yield from top_words(head, names, lead, is_word & (lead > 0))


def _scores(network: "Network", sums: Floats) -> Floats:
    """The output units' weighted sums, from those of the first layer, for several rows."""
    for weights in network.shape.matrices(network.weights)[1:]:
        sums = weights[0] + _FUNCTIONS[network.shape.activation](sums) @ weights[1:]
    return sums
