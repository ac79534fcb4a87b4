"""RIPPER (Cohen, 1995): rules for each class in turn, the rarest first. The last is the default."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from mlcli.core.arrays import Floats, Ints
from mlcli.core.dataset import Dataset
from mlcli.core.learner import Context, Learner
from mlcli.core.options import compat_option, option
from mlcli.core.progress import tracked
from mlcli.core.random_kernel import Random
from mlcli.core.rounding import levelled
from mlcli.learners.rules import ripper_weka
from mlcli.learners.rules.decision_list import DecisionList
from mlcli.learners.rules.length_kernel import Lengths
from mlcli.learners.rules.match_kernel import Matcher
from mlcli.learners.rules.premises import Premises, Test
from mlcli.learners.rules.ripper_class import RuleList, Tally, Tests
from mlcli.learners.rules.ripper_kernel import RuleMaker, deal
from mlcli.learners.rules.ripper_weka_kernel import JripGrower
from mlcli.learners.tree.grow import Problem
from mlcli.learners.tree.ranks import ranks_of
from mlcli.learners.tree.settings import Growth


@dataclass(frozen=True)
class Ripper(Learner):
    name = "ripper"
    bias = "Prefers a few short rules for the rarer classes, and leaves the rest to the commonest."
    parameters = "An ordered list of rules, with the class counts of each."
    predictor = DecisionList
    tasks = ("classification",)

    min_cover: float = option(2.0, "The weight of its class that a growing rule must cover", low=0)
    passes: int = option(2, "How often each rule is revised or replaced", low=0, high=1000)
    prune: bool = option(True, "Shorten each rule on held-out training rows")
    prune_folds: int = option(
        3, "One training row in so many is held out", low=2, high=2**31 - 1, advanced=True
    )
    check_errors: bool = option(
        True, "Reject a rule that is wrong on half its rows or more", advanced=True
    )
    compat: str = compat_option(
        "takes its seed from the text of a row, and counts constant attributes in a rule's length"
    )

    def idle_options(self) -> dict[str, str]:
        reason = "with prune=false no row is held out"
        return {} if self.prune else {"passes": reason, "prune_folds": reason}

    def prepare(self, data: Dataset) -> None:
        if data.sparse is None:
            ranks_of(data)

    def complexity(self) -> float:
        return (not self.prune) - self.min_cover

    def fit(self, data: Dataset, context: Context) -> DecisionList:
        data = data.labelled()
        if self.compat == "weka":
            random, order = ripper_weka.jrip_start(data, context.seed)
        else:
            data, random = levelled(data), Random(context.seed)
            order = np.argsort(data.class_weights(), kind="stable").astype(np.int32)
        data = data.densified()
        found: list[tuple[Tests, int]] = []
        for _ in tracked(self._learn(data, order, random, found), None, "rules"):
            pass
        found.append(((), order[-1]))
        premises = Premises.of([[Test(*test) for test in tests] for tests, _ in found])
        answers = np.array([label for _, label in found], np.int32)
        fired, _ = Matcher(premises, data.shared_features).first(data.cell_rows())
        counts = np.zeros((len(found), len(order)))
        np.add.at(counts, (fired, data.target.astype(np.intp)), data.weights)
        if self.compat != "weka":
            answers = np.where(counts.any(axis=1), counts.argmax(axis=1), answers).astype(np.int32)
        wrong = data.weights * (data.target != answers[fired])
        weights, errors = (np.bincount(fired, each, len(found)) for each in (data.weights, wrong))
        return DecisionList(premises, counts, answers, weights.astype(float), errors.astype(float))

    def _learn(
        self, data: Dataset, order: Ints, random: Random, found: list[tuple[Tests, int]]
    ) -> Iterator[None]:
        """Add each rule's tests and class to `found`."""
        if len(rows := data.cell_rows()) > len(np.unique(rows)):
            # A row that was drawn twice must be told from its copy.
            data = data.with_columns(data.attributes, data.cells, data.class_index)
        problem, rows, totals = Problem.of(data), data.cell_rows(), data.class_weights()[order]
        weights, places = np.zeros(data.shared_count), np.zeros(data.shared_count, np.int32)
        weights[rows], places[rows] = data.weights, order.argsort()[data.target.astype(np.intp)]
        possible_tests = self._possible_tests(problem, rows)
        positive: Floats = np.zeros(data.shared_count)
        two_classes = replace(problem, target=positive, classes=2)
        maker = RuleMaker(two_classes, Growth("info_gain", 0, 0), weights, len(rows))
        rounds_as_weka = self.compat == "weka" and (weights % 1).any()
        grower = JripGrower(maker, two_classes, weights) if rounds_as_weka else maker

        def dealt(some: Ints) -> Ints:
            return deal(some, places, len(order), self.prune_folds, random) if self.prune else some

        for place, label in enumerate(order[:-1].tolist()):
            positive[:] = places == place
            everything, rarity = Tally(*maker.tallies([rows])[0]), totals[place:]
            if everything.positive < 1e-6:
                continue
            learning = RuleList(
                maker,
                partial(grower.grown, least=self.min_cover),
                Lengths(everything, possible_tests, rarity[0] / rarity.sum(), self.check_errors),
                rows,
                dealt,
                self.prune_folds if self.prune else None,
                [],
            )
            yield from learning.learn(self.passes)
            rows = learning.rows
            for rule in learning.rules:
                if not rule.tests and self.compat != "weka":
                    # It covers every row, as the default rule does.
                    return
                found.append((rule.tests, label))
                rows = maker.covered(rule.tests, rows, negated=True)

    def _possible_tests(self, problem: Problem, rows: Ints) -> int:
        """One for each nominal value, and two for each number in the training rows."""
        taken, total = np.zeros(len(problem.target), np.bool_), 0
        taken[rows] = True
        for attribute, nominal in enumerate(problem.nominal.tolist()):
            ranks = problem.ranks.ranks[attribute][taken]
            seen = np.bincount(ranks) > 0
            if seen.sum() > 1 or self.compat == "weka":
                total += int(problem.ranks.levels[attribute] if nominal else 2 * seen[1:].sum())
        return total
