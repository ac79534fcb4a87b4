"""WEKA's text for trees."""

import re
from collections.abc import Iterator

from mlcli.core.learner import Schema
from mlcli.core.rules import Condition
from mlcli.learners.tree.learner import Tree
from mlcli.learners.tree.outline import Branch, Outline, count_branches
from mlcli.learners.tree.predictor import FittedTree
from mlcli.weka.text import count, escaped, in_full, rounded

_NOTHING = 1e-6


def _outcome(condition: Condition, *, all_digits: bool) -> str:
    if condition.attribute.is_nominal or condition.sign == "missing":
        return condition.outcome
    cut = in_full(condition.cell) if all_digits else rounded(condition.cell, 6)
    return f"{condition.sign} {cut}"


def _leaf(outline: Outline, node: int | None, parent: int = 0) -> str:
    if node is None:
        return f"{outline.answer(parent)} (0.0)"
    errors = outline.errors(node)
    wrong = f"/{count(errors)}" if errors > _NOTHING else ""
    return f"{outline.answer(node)} ({count(outline.nodes.weight[node])}{wrong})"


def _test(branch: Branch, *, all_digits: bool) -> str:
    return f"{branch.condition.attribute.name} {_outcome(branch.condition, all_digits=all_digits)}"


def j48(learner: Tree, tree: FittedTree, schema: Schema) -> str:
    outline = Outline(tree.nodes, schema)
    lines = [f"J48 {'un' * (learner.prune == 'none')}pruned tree", "-" * 18]
    lines.append(f": {_leaf(outline, 0)}" if len(tree.nodes) == 1 else "")
    for branch in outline.branches():
        end = f": {_leaf(outline, branch.node, branch.parent)}" if outline.ends(branch) else ""
        lines.append(f"{'|   ' * branch.depth}{_test(branch, all_digits=learner.binary)}{end}")
    lines.append(f"\nNumber of Leaves  : \t{tree.leaves}")
    lines.append(f"\nSize of the tree : \t{1 + count_branches(tree.nodes, schema)}\n")
    return "\n".join(lines)


def j48_graph(tree: FittedTree, schema: Schema) -> Iterator[str]:
    """Lines of Graphviz's language."""
    outline, numbers = Outline(tree.nodes, schema), {0: 0}

    def label(text: str) -> str:
        # Graphviz would read an HTML entity as the character that it names.
        return 'label="' + re.sub(r"&(?=#?\w+;)", "&amp;", escaped(text)) + '"'

    def node_line(number: int, node: int | None, parent: int) -> str:
        if node is None or tree.nodes.attribute[node] < 0:
            return f"N{number} [{label(_leaf(outline, node, parent))} shape=box style=filled ]"
        numbers[node] = number
        return f"N{number} [{label(schema[tree.nodes.attribute[node]].name)} ]"

    yield "digraph J48Tree {"
    yield node_line(0, 0, 0)
    for number, branch in enumerate(outline.branches(), 1):
        outcome = _outcome(branch.condition, all_digits=tree.nodes.binary)
        yield f"N{numbers[branch.parent]}->N{number} [{label(outcome)}]"
        yield node_line(number, branch.node, branch.parent)
    yield "}"


def id3(_: Tree, tree: FittedTree, schema: Schema) -> str:
    outline = Outline(tree.nodes, schema)
    parts = ["Id3\n\n", f": {outline.answer(0)}" * (len(tree.nodes) == 1)]
    for branch in outline.branches():
        parts.append(f"\n{'|  ' * branch.depth}{_test(branch, all_digits=True)}")
        if outline.ends(branch):
            parts.append(f": {'null' if branch.node is None else outline.answer(branch.node)}")
    return "".join(parts)


def decision_stump(_: Tree, tree: FittedTree, schema: Schema) -> str:
    nodes, target = tree.nodes, schema[-1]
    outline = Outline(nodes, schema)
    ends = [(_test(each, all_digits=True), each.node or 0) for each in outline.branches_of(0)]
    if ends and len(schema[nodes.attribute[0]].values) == 1:
        # No row can differ from the only value, and WEKA shows the answer for missing there.
        ends[1] = ends[1][0], ends[2][1]
    ends = ends or [("always", 0)]

    def answer(node: int) -> str:
        return outline.answer(node) if target.is_nominal else in_full(nodes.answer[node])

    lines = ["Decision Stump", "", "Classifications", ""]
    lines += [f"{test} : {answer(node)}" for test, node in ends]
    if target.is_nominal:
        lines += ["", "Class distributions", ""]
        for test, node in ends:
            tally = nodes.tally(node)
            shares = (tally.get(k, 0) / nodes.weight[node] for k in range(len(target.values)))
            lines.append(test)
            lines.append("".join(f"{label}\t" for label in target.values))
            lines.append("".join(f"{in_full(share)}\t" for share in shares))
    return "\n".join([*lines, ""])
