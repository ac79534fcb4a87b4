"""A fitted support vector machine in words."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from mlcli.core.dataset import Dataset
from mlcli.core.digits import how_many, number_text
from mlcli.core.learner import Schema
from mlcli.core.limits import check_cells
from mlcli.learners.linear.equations import Equations
from mlcli.learners.linear.explanation import Explainer
from mlcli.learners.svm.machines import REST

if TYPE_CHECKING:
    from mlcli.learners.svm.predictor import FittedSvm


def summary(svm: "FittedSvm", schema: Schema) -> str:
    if len(svm.labels) == 1:
        return f"always {schema[-1].values[svm.labels[0]]}"
    support, count = svm.machines.support, len(svm.machines)
    vectors = f"{how_many(support, 'support vector')} of {svm.rows:,} rows"
    return f"{svm.machines.kernel.name} kernel, {vectors}" + f", {count:,} machines" * (count > 1)


def description(svm: "FittedSvm", schema: Schema) -> Iterator[str]:
    machines, heads = svm.machines, _heads(svm, schema)
    if not heads:
        yield f"{schema[-1].name} = {schema[-1].values[svm.labels[0]]}"
        return
    yield f"kernel: K(x, z) = {machines.kernel.formula()}"
    if not svm.declared_labels:
        yield f"errors of up to {number_text(svm.epsilon * svm.target.deviation)} cost nothing"
    elif svm.against_rest:
        yield "the highest output wins"
    else:
        yield "an output above 0 favours the first of its two classes; the margin ends at -1 and 1"
    if svm.sharpness is not None:
        ends = dict.fromkeys(number_text(s, digits=3) for s in np.sort(svm.sharpness)[[0, -1]])
        odds = "P is proportional to" if svm.against_rest else "the odds are"
        yield f"{odds} exp(k * output), where k is {' to '.join(ends)}"
    if machines.vectors is not None:
        for head, count in zip(heads, np.diff(machines.coefficients.starts).tolist(), strict=True):
            yield f"{head}: a sum over {how_many(count, 'support vector')}"
        return
    equations = _equations(svm)
    yield from equations.lines(schema, heads)
    for machine, head in enumerate(heads):
        yield from equations.telling_words(schema, machine, f"words that raise {head} most:")
        if not svm.against_rest:
            yield from equations.telling_words(schema, machine, "words that lower it most:", -1)


def reasons(svm: "FittedSvm", data: Dataset, schema: Schema) -> list[str]:
    """For each row, the output of the machine in which its answer did worst."""
    heads = _heads(svm, schema)
    if not heads:
        return ["the only class of the training rows"] * len(data)
    chosen, outputs = svm.each_output(data, 2, svm.closest_contests).T
    machines = chosen.astype(np.int64)
    if svm.machines.vectors is None:
        sums = Explainer(_equations(svm), data, schema).lines(machines)
    else:
        sums = [number_text(output) for output in svm.target.restored(outputs).tolist()]
    return [f"{heads[machine]}: {each}" for machine, each in zip(machines, sums, strict=True)]


def parameters(svm: "FittedSvm", schema: Schema) -> dict[str, Any]:
    """The weights of linear machines, in the attributes' own units."""
    if svm.machines.vectors is not None:
        return {}
    listed = zip(_heads(svm, schema), _equations(svm).in_full(schema), strict=True)
    return {"equations": [{"label": head} | equation for head, equation in listed]}


def _heads(svm: "FittedSvm", schema: Schema) -> list[str]:
    if not svm.declared_labels:
        return [schema[-1].name]
    names = [schema[-1].values[label] for label in svm.labels]
    return [
        f"output({names[own]} against {'the rest' if rival == REST else names[rival]})"
        for own, rival in svm.contests
    ]


def _equations(svm: "FittedSvm") -> Equations:
    """Linear machines read as any linear model does."""
    machines = svm.machines
    check_cells(len(machines), len(svm.space), "listing the weights")
    weights = machines.coefficients.dense().T * svm.target.deviation
    return svm.space.equations(weights, svm.target.restored(machines.intercepts))
