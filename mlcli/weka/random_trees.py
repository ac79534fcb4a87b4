"""The layout that WEKA's RandomTree and REPTree share."""

from collections.abc import Iterator

import numpy as np

from mlcli.core.arrays import Floats
from mlcli.learners.tree.nodes import Nodes, Record
from mlcli.learners.tree.outline import Branch, Outline, count_branches
from mlcli.weka.setup import View
from mlcli.weka.text import escaped, rounded


class TreeText:
    """A leaf shows its growing rows' weight and error and, `with_held_out`, those rows' too."""

    def __init__(self, nodes: Nodes, view: View, *, with_held_out: bool) -> None:
        self._nodes, self._outline = nodes, Outline(nodes, view.schema)
        self._target, self._decimals = view.schema[-1], view.decimals
        self._record = nodes.record or Record(*np.zeros((3, len(nodes))))
        self._with_held_out = with_held_out

    def __str__(self) -> str:
        parts = [self._leaf(0, 0)] * (len(self._nodes) == 1)
        for branch in self._outline.branches():
            name = branch.condition.attribute.name
            parts.append(f"\n{'|   ' * branch.depth}{name}{self._outcome(branch)}")
            if self._outline.ends(branch):
                parts.append(self._leaf(branch.node, branch.parent))
        size = 1 + count_branches(self._nodes, self._outline.schema)
        return f"{''.join(parts)}\n\nSize of the tree : {size}"

    def graph(self, name: str) -> str:
        """In Graphviz's language. WEKA's own names for the nodes change from run to run."""
        return "\n".join([f"digraph {name} {{", "edge [style=bold]", *self._boxes(), "", "}", ""])

    def _boxes(self) -> Iterator[str]:
        numbers = {0: 1}

        def box(number: int, node: int | None, parent: int) -> str:
            if node is None or self._nodes.attribute[node] < 0:
                return f'N{number} [label="{number}{escaped(self._leaf(node, parent))}" shape=box]'
            numbers[node] = number
            tested = self._outline.schema[self._nodes.attribute[node]]
            return f'N{number} [label="{number}: {escaped(tested.name)}"]'

        yield box(1, 0, 0)
        for number, branch in enumerate(self._outline.branches(), 2):
            yield f'N{numbers[branch.parent]}->N{number} [label="{escaped(self._outcome(branch))}"]'
            yield box(number, branch.node, branch.parent)

    def _outcome(self, branch: Branch) -> str:
        test = branch.condition
        value = test.value if test.attribute.is_nominal else rounded(test.cell, self._decimals)
        return f" {test.sign} {value}"

    def _leaf(self, node: int | None, parent: int) -> str:
        record = self._record
        if node is not None:
            cell = self._nodes.answer.item(node)
        else:
            # RandomTree prints the first class for an empty branch, although it answers otherwise.
            cell = self._nodes.answer.item(parent) if self._with_held_out else 0
        answer = (
            self._target.text(cell) if self._target.is_nominal else rounded(cell, self._decimals)
        )
        text = f" : {answer} ({self._figures(node, record.weight, record.error)})"
        held_out = f" [{self._figures(node, record.held_weight, record.held_error)}]"
        return text + held_out * self._with_held_out

    def _figures(self, node: int | None, weights: Floats | None, errors: Floats | None) -> str:
        if node is None or weights is None or errors is None:
            return "0/0"
        weight, error = weights.item(node), errors.item(node)
        error = error / weight if self._target.is_number and weight else error
        return f"{rounded(weight, self._decimals)}/{rounded(error, self._decimals)}"
