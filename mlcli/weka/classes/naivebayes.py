"""NaiveBayes."""

from dataclasses import replace

import numpy as np

from mlcli.core.learner import Learner
from mlcli.learners.bayes.predictor import NaiveBayes
from mlcli.weka.declaration import Classifier
from mlcli.weka.scheme import Inert, Refused
from mlcli.weka.setup import Setup, View
from mlcli.weka.tables import room, table_row
from mlcli.weka.text import in_full, rounded


def naive_bayes(_: Learner, bayes: NaiveBayes, view: View) -> str:
    schema = view.schema
    labels, gaussians, slots = schema[-1].values, bayes.gaussians, bayes.slots
    assert gaussians.precisions is not None
    priors = [f"({rounded(prior, 2)})" for prior in bayes.priors.tolist()]
    blocks: dict[int, list[tuple[str, list[str]]]] = {}
    for at, index in enumerate(gaussians.attributes.tolist()):
        figures = {
            "mean": gaussians.means[:, at],
            "std. dev.": gaussians.deviations[:, at],
            "weight sum": gaussians.weights[:, at],
            "precision": np.full(len(labels), gaussians.precisions[at]),
        }
        blocks[index] = [(k, [rounded(n, 4) for n in v.tolist()]) for k, v in figures.items()]
    widths = [*map(len, labels), *map(len, priors)]
    widths.append(room(np.maximum(np.abs(gaussians.means), gaussians.precisions).flat))
    for at, index in enumerate(slots.attributes.tolist()):
        counts = bayes.counts[:, slots.declared(at)] + bayes.smoothing
        totals = counts.sum(1) if bayes.totals is None else bayes.totals[:, at]
        rows = zip((*schema[index].values, "[total]"), (*counts.T, totals), strict=True)
        blocks[index] = [(value, [in_full(n) for n in row.tolist()]) for value, row in rows]
        widths += [len(cell) for _, cells in blocks[index] for cell in cells]
    heads = [each.name for each in schema[:-1]]
    heads += ["  weight sum", *(f"  {value}" for each in schema[:-1] for value in each.values)]
    margin, width = max(map(len, heads)) + 2, max(widths) + 1
    lines = ["Naive Bayes Classifier", "", table_row("", margin, ["Class"], width)]
    lines += [table_row("Attribute", margin, labels, width), table_row("", margin, priors, width)]
    lines.append("=" * (margin + width * len(labels) + 1))
    for index in sorted(blocks):
        lines.append(schema[index].name)
        lines += [table_row(f"  {head}", margin + 1, cells, width) for head, cells in blocks[index]]
        lines.append("")
    return "\n".join([*lines, ""])


def _discretized(setup: Setup) -> Setup:
    changes = {"filters": "discretize", "discretize.method": "mdl"} if "-D" in setup.flags else {}
    return replace(setup, pipeline=setup.pipeline.with_options(changes))


CLASSIFIER = Classifier(
    "weka.classifiers.bayes.NaiveBayes",
    "bayes:compat=weka",
    naive_bayes,
    (Refused("-K", "kernel densities"), Inert("-D"), Refused("-O", "the old layout")),
    finish=_discretized,
)
