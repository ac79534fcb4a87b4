"""The k-nearest-neighbours learner."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self, cast

import numpy as np

from mlcli.core.arrays import Floats, row_numbers
from mlcli.core.dataset import Dataset
from mlcli.core.errors import listing, note
from mlcli.core.learner import Context, Learner, tfidf_words
from mlcli.core.options import OptionValue, compat_option, option
from mlcli.core.rounding import levelled
from mlcli.core.threads import blocks
from mlcli.learners.knn.examples import Examples, Metric
from mlcli.learners.knn.predictor import FittedKnn
from mlcli.learners.knn.tallies import Election, VoteRule
from mlcli.learners.knn.weights_file import LEARNT_WEIGHTS, WeightsFile
from mlcli.learners.knn.weka import without_dates
from mlcli.learners.refits import with_refits
from mlcli.learners.sums.sparse import held_best, sparse_columns

_NEIGHBOURS_PER_TRIAL = 4_000_000


@dataclass(frozen=True)
class Knn(Learner):
    name = "knn"
    bias = "Rows that are near each other have the same class."
    parameters = "None in the usual sense: it stores the training rows and their ranges."
    predictor = FittedKnn
    takes_sparse = True

    k: int | str = option(
        1, "How many neighbours vote; ties with the last vote too", low=1, choices=("all",)
    )
    metric: str = option(
        "euclidean",
        "The distance. edit compares the string attributes or, if there are none, the nominal ones",
        choices=("euclidean", "manhattan", "chebyshev", "cosine", "edit"),
    )
    votes: str = option(
        "equal",
        "A vote counts 1, 1 / distance, or 1 - distance",
        choices=("equal", "inverse", "similarity"),
    )
    feature_weights: str = option(
        "none",
        "What multiplies each attribute's part of the distance; a file has lines of name,weight",
        choices=("none", *LEARNT_WEIGHTS),
        file=True,
    )
    scale: str = option(
        "range",
        "Scale numbers, but not words, to 0..1 by their training range",
        choices=("range", "none"),
    )
    choose_k: str = option(
        "none",
        "Pick the best of 1..k by leave-one-out; the word names the loss for a numeric class",
        choices=("none", "absolute", "squared"),
        advanced=True,
    )
    compat: str = compat_option(
        "lets test rows widen the ranges, ignores dates, and ignores row weights in choose_k"
    )

    def __post_init__(self) -> None:
        given = self.feature_weights
        super().__post_init__()
        if self.files():
            file = given if isinstance(given, WeightsFile) else WeightsFile(self.feature_weights)
            object.__setattr__(self, "feature_weights", file)

    @property
    def takes_strings(self) -> bool:
        return self.metric == "edit"

    @property
    def _may_be_sparse(self) -> bool:
        return self.metric != "edit" and self.compat != "weka"

    def column_lists(self) -> list[str]:
        given = self.feature_weights
        return given.weighted_names() if isinstance(given, WeightsFile) else []

    def idle_options(self) -> dict[str, str]:
        return {"scale": "metric=edit compares no numbers"} if self.metric == "edit" else {}

    def check(self, data: Dataset) -> None:
        super().check(data)
        if not self._may_be_sparse:
            data.check_dense("knn with metric=edit or compat=weka")
        if self.metric == "edit" and all(each.is_number for each in data.feature_attributes):
            raise data.error("metric=edit compares texts, but no attribute is a string or nominal")

    def word_options(self) -> dict[str, OptionValue]:
        """Between vectors of length 1, Euclidean distance ranks as the cosine does."""
        return tfidf_words() if self._may_be_sparse else {}

    def complexity(self) -> float:
        return -1e18 if self.k == "all" else -int(self.k)

    def fit(self, data: Dataset, context: Context) -> FittedKnn:
        kept = row_numbers(data.is_labelled())
        data, attributes = data.labelled(), data.feature_attributes
        data = data if self.compat == "weka" else levelled(data)
        sparse, words = None, np.array([each.is_word for each in attributes], np.bool_)
        if self._may_be_sparse and (data := held_best(data)).sparse:
            sparse = sparse_columns(data, np.arange(len(attributes), dtype=np.int32))
        examples = Examples(
            data.features if sparse is None else np.empty((len(attributes), 0)),
            data.target,
            np.asarray(data.weights, np.float64),
            kept,
            len(data.class_attribute.values),
            np.array([len(each.values) * each.is_nominal for each in attributes], np.int32),
            tuple(each.values for each in attributes) if self.metric == "edit" else (),
            cast(Metric, self.metric),
            self.scale == "range",
            self._feature_weights(data),
            sparse,
            words if words.any() and self.compat != "weka" else None,
        )
        widening = self.compat == "weka" and self.metric != "edit"
        fitted = FittedKnn(examples, self._election(len(data)), widening)
        if self.choose_k == "none" or len(data) < 2:
            return fitted
        return replace(fitted, election=self._best_election(fitted, data))

    def _election(self, rows: int) -> Election:
        signed = self.votes == "similarity" and self.compat == "weka"
        rule = cast(VoteRule, "signed_similarity" if signed else self.votes)
        return Election(rows if self.k == "all" else min(int(self.k), rows), rule)

    def _best_election(self, fitted: FittedKnn, data: Dataset) -> Election:
        """The k, from 1 up to the one asked for, with the least leave-one-out loss."""
        elections = [replace(fitted.election, k=k + 1) for k in range(fitted.election.k)]
        everyone, losses = np.arange(len(data), dtype=np.int32), np.zeros(len(elections))
        for some in blocks(len(data), max(256, _NEIGHBOURS_PER_TRIAL // len(elections))):
            rows = data.take(everyone[some])
            target, weights = rows.target, 1 if self.compat == "weka" else rows.weights
            outputs = fitted.predict_each(rows, elections, everyone[some])
            losses += [(self._losses(output, target) * weights).sum() for output in outputs]
        return elections[int(np.argmin(losses))]

    def _losses(self, output: Floats, target: Floats) -> Floats:
        if output.ndim == 2:
            return np.asarray(output.argmax(axis=1) != target)
        return np.abs(output - target) ** (2 if self.choose_k == "squared" else 1)

    def _feature_weights(self, data: Dataset) -> Floats:
        attributes = data.feature_attributes
        if isinstance(self.feature_weights, WeightsFile):
            weights = self.feature_weights.weights_of([each.name for each in attributes])
        elif self.feature_weights in LEARNT_WEIGHTS:
            weights = self._learnt_weights(data)
        else:
            weights = np.ones(len(attributes))
        if self.metric == "edit":
            compared = "string" if any(each.type == "string" for each in attributes) else "nominal"
            if unused := [each.name for each in attributes if each.type != compared]:
                note(f"metric=edit compares only the {compared} attributes, not {listing(unused)}")
            return weights * [each.type == compared for each in attributes]
        return without_dates(weights, attributes) if self.compat == "weka" else weights

    def _learnt_weights(self, data: Dataset) -> Floats:
        from mlcli.filters.scores import attribute_scores

        if data.task == "regression":
            raise data.error(f"feature_weights={self.feature_weights} needs a nominal class")
        weights = np.maximum(attribute_scores(data, self.feature_weights), 0)  # type: ignore[arg-type]
        # Where no attribute shows any gain, none is better than another.
        return weights if weights.any() else np.ones(len(weights))

    def sweep_key(self) -> Self:
        return replace(self, k=1, votes="equal")

    @classmethod
    def sweep(
        cls, learners: Sequence[Self], data: Dataset, tests: Sequence[Dataset], context: Context
    ) -> Iterator[tuple[int, list[Floats]]]:
        """Settings that differ only in `k` and `votes` share one search."""
        shared = learners[0].sweep_key()
        if shared.choose_k != "none":
            yield from super().sweep(learners, data, tests, context)
            return
        fitted = shared.fit(data, context)
        elections = [each._election(fitted.size) for each in learners]
        by_test = [fitted.predict_each(test, elections) for test in tests]
        for _ in elections:
            yield fitted.size, [next(outcomes) for outcomes in by_test]

    def leave_one_out(self, data: Dataset, context: Context) -> Floats | None:
        """One search for all rows, in which each row abstains from its own vote."""
        # Weights or a k learnt from all rows would have seen the row that is left out.
        if self.feature_weights in LEARNT_WEIGHTS or self.choose_k != "none":
            return None
        # So would the longest text, against which edit distances weigh a vote.
        if self.metric == "edit" and self.votes != "equal":
            return None
        # A refit needs no search, where this pass would sort all rows for every row.
        if self.k == "all":
            return None
        fitted, labelled = self.fit(data, context), data.labelled()
        everyone, kept = np.arange(len(labelled), dtype=np.int32), fitted.examples.row_numbers
        (held,) = fitted.predict_each(labelled, [fitted.election], everyone)
        output = np.empty((len(data), *held.shape[1:]))
        output[kept] = held
        if len(unlabelled := np.setdiff1d(np.arange(len(data), dtype=np.int32), kept, True)):
            output[unlabelled] = fitted.predict(data.take(unlabelled))
        # A row that alone sets a range needs a refit. WEKA's ranges take the test row in anyway.
        if fitted.widening:
            return output
        return with_refits(output, kept[fitted.rows_that_set_a_range()], self, data, context)
