"""A fitted naive Bayes model."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from mlcli.core.arrays import Floats
from mlcli.core.dataset import Dataset
from mlcli.core.digits import number_text
from mlcli.core.errors import require
from mlcli.core.learner import Predictor, Schema
from mlcli.learners.bayes.densities import Densities
from mlcli.learners.bayes.gaussians import Gaussians
from mlcli.learners.bayes.multinomial import Multinomial
from mlcli.learners.bayes.weka import by_products
from mlcli.learners.sums.blocks import each_block, window, write_probabilities
from mlcli.learners.sums.reasons import top_words
from mlcli.learners.sums.slots import Slots
from mlcli.learners.sums.sums_kernel import add_from_slots

_DIGITS = 5


@dataclass(frozen=True, eq=False)
class NaiveBayes(Predictor):
    """`counts` is the row weight of each label in each slot, before `smoothing` is added."""

    priors: Floats
    gaussians: Gaussians
    slots: Slots
    counts: Floats
    smoothing: float
    multinomial: Multinomial | None = None
    powers: Floats | None = None
    """What WEKA raises each attribute's likelihood to."""
    totals: Floats | None = None
    """Each label's smoothed total for each nominal attribute, where WEKA rounds it otherwise."""

    def likelihoods(self) -> Floats:
        """P(slot | label). A missing cell gets 1, which says nothing."""
        table = self.counts + self.smoothing
        table[:, self.slots.unseen] = table[:, self.slots.missing] = 0
        totals = np.maximum(np.add.reduceat(table, self.slots.starts[:-1], 1), self.smoothing)
        totals = totals if self.totals is None else self.totals
        table[:, self.slots.unseen] = self.smoothing
        table /= totals[:, self.slots.owners]
        table[:, self.slots.missing] = 1
        return table

    def predict(self, data: Dataset) -> Floats:
        out = np.empty((len(data), len(self.priors)))
        with np.errstate(all="ignore"):
            if self.gaussians.precisions is None:
                work = self._by_logarithms(data, out)
            else:
                model = self.priors, self.gaussians, self.slots, self.likelihoods()
                work = by_products(*model, self.powers, data, out)
        each_block(work, len(data), len(self.slots.attributes) + 4 * len(self.priors))
        return out

    def check(self, schema: Schema) -> None:
        labels = len(schema[-1].values)
        require(schema[-1].is_nominal, "naive Bayes needs a nominal class")
        numbers = [i for i, each in enumerate(schema[:-1]) if each.is_number]
        if self.multinomial:
            self.multinomial.check(schema)
            counted = self.multinomial.attributes
            normal = np.setdiff1d(numbers, counted).tolist()
            require(
                len(normal) + len(counted) == len(numbers) and self.gaussians.precisions is None,
                "the counts do not fit the attributes",
            )
            numbers = normal
        self.gaussians.check(schema, numbers)
        self.slots.check(schema)
        require(
            self.priors.shape == (labels,)
            and self.counts.shape == (labels, self.slots.size)
            and all(((each >= 0) & (each < np.inf)).all() for each in (self.priors, self.counts))
            and self.priors.any()
            and (self.totals is None or self.totals.shape == (labels, len(self.slots.attributes)))
            and (self.powers is None or self.powers.shape == (len(schema) - 1,))
            and 0 < self.smoothing < np.inf,
            "the counts do not fit the attributes",
        )

    def describe(self, schema: Schema) -> Iterator[str]:
        shown = np.flatnonzero(self.priors)
        labels = [schema[-1].values[label] for label in shown]
        # A mean is shown to a tenth of the narrowest curve.
        details = self.gaussians.deviations[shown].min(axis=0) / 10
        means = [
            [number_text(mean, detail, _DIGITS) for mean in column]
            for column, detail in zip(self.gaussians.means[shown].T, details, strict=True)
        ]
        widths = [max(10, *map(len, column)) for column in zip(labels, *means, strict=True)]
        places = self.gaussians.places(self.slots)
        names = (len(name) for i in places for name in (schema[i].name, *schema[i].values))
        margin = min(max(names, default=0), 30) + 11

        def line(head: str, cells: list[str]) -> str:
            columns = (cell.rjust(width) for cell, width in zip(cells, widths, strict=True))
            return "  ".join([head.ljust(margin), *columns])

        def figures(head: str, values: Floats) -> str:
            return line(head, [number_text(value, digits=_DIGITS) for value in values[shown]])

        yield line(schema[-1].name, labels)
        yield figures("  prior", self.priors)
        likelihoods = self.likelihoods()
        for index, (is_number, position) in places.items():
            yield schema[index].name
            if is_number:
                yield line("  mean", means[position])
                yield figures("  deviation", self.gaussians.deviations[:, position])
            for slot, value in enumerate(schema[index].values):
                yield figures(f"  P({value})", likelihoods[:, self.slots.starts[position] + slot])
        if self.multinomial:
            words = [schema[index].name for index in self.multinomial.attributes.tolist()]
            ratios, counts = np.exp(self.multinomial.log_ratios()), self.multinomial.counts
            for label, name in zip(shown, labels, strict=True):
                head = f"Most telling for {name} (times as frequent as in the other classes):"
                yield from top_words(
                    head, words, ratios[label], counts[label] * (ratios[label] > 1) > 0
                )

    def explain(self, data: Dataset, schema: Schema) -> list[str]:
        from mlcli.learners.bayes.explanation import Explainer

        if np.count_nonzero(self.priors) == 1:
            return ["the only class of the training rows"] * len(data)
        with np.errstate(all="ignore"):
            return list(Explainer(self, data).lines(schema[-1].values))

    @property
    def _counted(self) -> int:
        return len(self.multinomial.attributes) if self.multinomial else 0

    def summary(self, schema: Schema) -> str:
        numeric, nominal = len(self.gaussians.attributes), len(self.slots.attributes)
        kinds = f"{self._counted:,} counted, " * bool(self._counted)
        kinds += f"{numeric:,} numeric and {nominal:,} nominal attributes"
        return f"{kinds}, {self.size:,} estimates"

    @property
    def size(self) -> int:
        values = self.slots.size - 2 * len(self.slots.attributes)
        return len(self.priors) * (1 + values + self._counted + 2 * len(self.gaussians.attributes))

    def work_per_row(self) -> int:
        cells = len(self.slots.attributes) + len(self.gaussians.attributes) + self._counted
        return len(self.priors) * (1 + cells)

    def _by_logarithms(self, data: Dataset, out: Floats) -> Callable[[slice], None]:
        """Bayes' rule for a block of rows: the log prior plus each cell's log likelihood."""
        log_priors, table = np.log(self.priors), np.log(self.likelihoods())
        densities = Densities.of(self.gaussians).useful(self.priors > 0)
        before = np.broadcast_to(log_priors[:, None], out.T.shape)
        if self.multinomial:
            before = before + self.multinomial.scores(data)
        if data.sparse and len(densities.attributes):
            before = before + densities.sums(data)

        def work(rows: slice) -> None:
            scores = np.array(before[:, rows], order="C")
            if data.sparse:
                slots = self.slots.in_rows(data, rows)
            else:
                cells, start = window(data, rows)
                densities.add(cells, start, scores)
                slots = self.slots.find(cells, start, scores.shape[1])
            add_from_slots(slots, table, scores)
            # Where every density has underflowed, only the priors are left.
            scores[:, scores.max(axis=0) == -np.inf] = log_priors[:, None]
            write_probabilities(scores, out[rows])

        return work
