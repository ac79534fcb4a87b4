"""What WEKA's texts for trees share."""

from mlcli.core.rules import Condition
from mlcli.learners.tree.outline import Branch, Outline
from mlcli.weka.text import count, in_full, rounded

_NOTHING = 1e-6


def outcome_text(condition: Condition, *, all_digits: bool) -> str:
    if condition.attribute.is_nominal or condition.sign == "missing":
        return condition.outcome
    cut = in_full(condition.cell) if all_digits else rounded(condition.cell, 6)
    return f"{condition.sign} {cut}"


def leaf_text(outline: Outline, node: int | None, parent: int = 0) -> str:
    if node is None:
        return f"{outline.answer(parent)} (0.0)"
    errors = outline.errors(node)
    wrong = f"/{count(errors)}" if errors > _NOTHING else ""
    return f"{outline.answer(node)} ({count(outline.nodes.weight[node])}{wrong})"


def branch_text(branch: Branch, *, all_digits: bool) -> str:
    return (
        f"{branch.condition.attribute.name} {outcome_text(branch.condition, all_digits=all_digits)}"
    )
