"""A fitted support vector machine in words."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from mlcli.core.arrays import Floats
from mlcli.core.dataset import Dataset
from mlcli.core.digits import number_text
from mlcli.core.learner import Schema
from mlcli.learners.linear.equations import Equations, signed
from mlcli.learners.svm.machines import REST
from mlcli.learners.svm.points import as_sparse

if TYPE_CHECKING:
    from mlcli.learners.svm.predictor import FittedSvm

_WORDS_SHOWN = 10


def summary(svm: "FittedSvm", schema: Schema) -> str:
    if len(svm.labels) == 1:
        return f"always {schema[-1].values[svm.labels[0]]}"
    support, count = svm.machines.support, len(svm.machines)
    vectors = f"{support:,} support vector{'s' * (support != 1)} of {svm.rows:,} rows"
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
    if (equations := _equations(svm)) is not None:
        yield from equations.lines(schema, heads)
    elif machines.vectors is None:
        yield from _telling_words(svm, schema, heads)
    else:
        for head, count in zip(heads, np.diff(machines.coefficients.starts).tolist(), strict=True):
            yield f"{head}: a sum over {count:,} support vector{'s' * (count != 1)}"


def reasons(svm: "FittedSvm", data: Dataset, schema: Schema) -> list[str]:
    """For each row, the output of the machine in which its answer did worst."""
    heads = _heads(svm, schema)
    if not heads:
        return ["the only class of the training rows"] * len(data)
    answers = svm.predict(data)[:, svm.labels].argmax(axis=1) if len(heads) > 1 else None
    lines: list[str] = []
    step = 2**20 // len(heads) + 1
    for start in range(0, len(data), step):
        part = data.take(np.arange(start, min(start + step, len(data)), dtype=np.int32))
        outputs = svm.each_output(part, len(heads), np.transpose)
        chosen = np.zeros(len(part), np.int64)
        if answers is not None:
            (own, rival), answer = np.array(svm.contests).T, answers[start : start + step, None]
            leads = np.where(own == answer, outputs, np.where(rival == answer, -outputs, np.inf))
            chosen = leads.argmin(axis=1)
        if (equations := _equations(svm)) is not None:
            sums = equations.explain(part, schema, chosen)
        else:
            totals = svm.target.restored(outputs[np.arange(len(part)), chosen])
            sums = [number_text(total) for total in totals.tolist()]
            if svm.machines.vectors is None:
                words = _largest_terms(svm, part, schema, chosen.tolist())
                sums = [f"{total}{terms}" for total, terms in zip(sums, words, strict=True)]
        lines += [f"{heads[machine]}: {each}" for machine, each in zip(chosen, sums, strict=True)]
    return lines


def parameters(svm: "FittedSvm", schema: Schema) -> dict[str, Any]:
    """The weights of linear machines, in the attributes' own units."""
    if svm.machines.vectors is not None:
        return {}
    if (equations := _equations(svm)) is not None:
        listed = equations.in_full(schema)
    else:
        names, listed = svm.space.names(schema), []
        for machine in range(len(svm.machines)):
            weights, intercept = _in_user_units(svm, machine)
            used = np.flatnonzero(weights).tolist()
            terms = [{"name": names[j], "value": float(weights[j])} for j in used]
            listed.append({"intercept": intercept, "coefficients": terms})
    heads = _heads(svm, schema)
    return {"equations": [{"label": h} | each for h, each in zip(heads, listed, strict=True)]}


def _heads(svm: "FittedSvm", schema: Schema) -> list[str]:
    if not svm.declared_labels:
        return [schema[-1].name]
    names = [schema[-1].values[label] for label in svm.labels]
    return [
        f"output({names[own]} against {'the rest' if rival == REST else names[rival]})"
        for own, rival in svm.contests
    ]


def _equations(svm: "FittedSvm") -> Equations | None:
    """Linear machines on a table without words read as any linear model does."""
    machines, inputs = svm.machines, svm.space.inputs
    if machines.vectors is not None or len(svm.space.words):
        return None
    weights = np.ascontiguousarray(machines.coefficients.dense().T) * svm.target.deviation
    intercepts = svm.target.restored(machines.intercepts)
    return Equations(inputs.terms, inputs.indicators, weights, intercepts)


def _weights(svm: "FittedSvm", machine: int) -> Floats:
    row = np.array([machine], np.int32)
    return svm.machines.coefficients.dense(row)[:, 0] * svm.target.deviation


def _in_user_units(svm: "FittedSvm", machine: int) -> tuple[Floats, float]:
    weights, space = _weights(svm, machine), svm.space
    words, terms = len(space.words), space.inputs.terms
    numbers = weights[words : words + len(terms)]
    weights[:words] /= space.divisors
    numbers *= terms.scales
    intercept = svm.target.restored(svm.machines.intercepts)[machine] - numbers @ terms.shifts
    return weights, float(intercept)


def _telling_words(svm: "FittedSvm", schema: Schema, heads: list[str]) -> Iterator[str]:
    names = svm.space.names(schema)
    for machine, head in enumerate(heads):
        weights = _weights(svm, machine)
        yield f"{head}, the largest of {np.count_nonzero(weights):,} weights:"
        for sign in (1,) if svm.against_rest else (1, -1):
            largest = np.argsort(-sign * weights, kind="stable")[:_WORDS_SHOWN]
            for column in largest[sign * weights[largest] > 0]:
                yield f"  {signed(weights[column])} * {names[column]}"


def _largest_terms(
    svm: "FittedSvm", data: Dataset, schema: Schema, chosen: list[int]
) -> Iterator[str]:
    """For each row, what adds most to the output of its chosen machine."""
    names, points = svm.space.names(schema), as_sparse(svm.space.points(data))
    weights = {machine: _weights(svm, machine) for machine in set(chosen)}
    for row, machine in enumerate(chosen):
        cells = slice(points.starts[row], points.starts[row + 1])
        columns = points.indices[cells]
        amounts = weights[machine][columns] * points.values[cells]
        largest = np.argsort(-np.abs(amounts), kind="stable")[:_WORDS_SHOWN]
        terms = [f"{signed(amounts[j])} ({names[columns[j]]})" for j in largest if amounts[j]]
        yield f", chiefly {' '.join(terms)}" if terms else ""
