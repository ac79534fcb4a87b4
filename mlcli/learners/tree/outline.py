"""A tree as people read it: every branch, the empty ones too, with its test and its counts."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mlcli.core.digits import Numbers
from mlcli.core.learner import Schema
from mlcli.core.rules import Condition, Conjunction, Rule, RuleSet
from mlcli.learners.tree.nodes import MISSING_BRANCH, Nodes

MOST_INDENTS = 60


@dataclass(frozen=True)
class Branch:
    """`node` is None where no training row went; the parent's answer holds there."""

    parent: int
    node: int | None
    condition: Condition
    depth: int


class Outline:
    def __init__(self, nodes: Nodes, schema: Schema) -> None:
        self.nodes, self.schema = nodes, schema
        self._cuts: dict[int, Numbers] = {}
        self._answers = Numbers(schema[-1], nodes.answer[nodes.attribute < 0])

    def condition(self, parent: int, branch: int) -> Condition:
        nodes, tested = self.nodes, int(self.nodes.attribute[parent])
        attribute, cut = self.schema[tested], float(nodes.cut[parent])
        strict = nodes.strict and not attribute.is_nominal
        if tested not in self._cuts:
            all_cuts = nodes.cut[nodes.attribute == tested]
            shown = np.nextafter(all_cuts, np.inf) if strict else all_cuts
            self._cuts[tested] = Numbers(attribute, shown)
        cuts = self._cuts[tested]
        if branch == MISSING_BRANCH:
            return Condition(attribute, "missing", np.nan, cuts)
        if strict:
            return Condition(
                attribute, ">=" if branch else "<", math.nextafter(cut, np.inf) + 0, cuts
            )
        if not attribute.is_nominal:
            return Condition(attribute, ">" if branch else "<=", cut, cuts)
        if nodes.binary:
            return Condition(attribute, "!=" if branch else "=", cut, cuts)
        return Condition(attribute, "=", branch, cuts)

    def branches_of(self, parent: int, depth: int = 0) -> Iterator[Branch]:
        nodes = self.nodes
        if nodes.attribute[parent] < 0:
            return
        children = range(nodes.first[parent], nodes.first[parent + 1])
        taken = {int(nodes.branch[child]): child for child in children}
        values = self.schema[nodes.attribute[parent]].values
        numbers = range(len(values) if values and not nodes.binary else 2)
        for branch in numbers if nodes.shares_missing else (*numbers, MISSING_BRANCH):
            yield Branch(parent, taken.get(branch), self.condition(parent, branch), depth)

    def branches(self) -> Iterator[Branch]:
        """Depth first."""
        unfinished = [self.branches_of(0)]
        while unfinished:
            branch = next(unfinished[-1], None)
            if branch is None:
                unfinished.pop()
                continue
            yield branch
            if branch.node is not None:
                unfinished.append(self.branches_of(branch.node, branch.depth + 1))

    def ends(self, branch: Branch) -> bool:
        return branch.node is None or self.nodes.attribute[branch.node] < 0

    def answer(self, node: int) -> str:
        return self._answers.estimate(float(self.nodes.answer[node]))

    def errors(self, node: int) -> float:
        """The weight of the node's training rows that are not of its majority class."""
        tally = self.nodes.tally(node)
        return (
            float(self.nodes.weight[node] - tally.get(int(self.nodes.answer[node]), 0))
            if tally
            else 0.0
        )

    def rule(self, conditions: tuple[str, ...], node: int | None, parent: int = 0) -> Rule:
        """The rule that ends at `node` or, if that is None, at an empty branch of `parent`."""
        if node is None:
            return Rule(conditions, self.answer(parent), 0.0)
        return Rule(
            conditions, self.answer(node), float(self.nodes.weight[node]), self.errors(node)
        )

    def verdict(self, node: int | None, parent: int = 0) -> str:
        return self.rule((), node, parent).verdict()

    def rules(self) -> RuleSet:
        """A rule per leaf, by class or in order of the predicted number, the widest first."""
        found = [] if len(self.nodes) > 1 else [(0.0, self.rule((), 0))]
        known_by_depth = [Conjunction()]
        for branch in self.branches():
            known = known_by_depth[branch.depth] & branch.condition
            known_by_depth[branch.depth + 1 :] = [known]
            if self.ends(branch):
                rule = self.rule(known.phrases(), branch.node, branch.parent)
                found.append((self.nodes.answer[branch.node or branch.parent], rule))
        found.sort(key=lambda each: (each[0], -(each[1].weight or 0)))
        rules = [rule for _, rule in found]
        return RuleSet(self.schema[-1].name, rules, float(self.nodes.weight[0]))

    def lines(self) -> Iterator[str]:
        if len(self.nodes) == 1:
            yield self.verdict(0)
        for branch in self.branches():
            indent = "|   " * min(branch.depth, MOST_INDENTS)
            if branch.depth > MOST_INDENTS:
                indent += f"[depth {branch.depth}] "
            end = f": {self.verdict(branch.node, branch.parent)}" if self.ends(branch) else ""
            yield f"{indent}{branch.condition}{end}"

    def path(self, node: int, parents: list[int]) -> list[Condition]:
        conditions = []
        while node:
            conditions.append(self.condition(parents[node], int(self.nodes.branch[node])))
            node = parents[node]
        return conditions[::-1]


def count_branches(nodes: Nodes, schema: Schema) -> int:
    """How many branches the tests have, with those that no training row took."""
    tested = nodes.attribute[nodes.attribute >= 0]
    each = [len(a.values) if a.is_nominal and not nodes.binary else 2 for a in schema]
    return int((np.array(each)[tested] + (not nodes.shares_missing)).sum())
