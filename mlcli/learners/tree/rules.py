"""A tree as rules: one conjunction per leaf, with redundant bounds merged."""

from dataclasses import dataclass

from mlcli.learners.tree.outline import Condition, Outline


@dataclass(frozen=True)
class Rule:
    """`weight` and `errors` count the training rows at the leaf; `coverage` is its share of all."""

    conditions: tuple[str, ...]
    answer: str
    cell: float
    weight: float
    errors: float
    coverage: float


def rules(outline: Outline) -> list[Rule]:
    """Grouped by class, or in order of the predicted number; the widest rule first."""
    nodes, found = outline.nodes, []

    def add(known: dict[str, list[Condition]], node: int | None, parent: int) -> None:
        speaker = parent if node is None else node
        weight, errors = (0, 0) if node is None else (nodes.weight[node], outline.errors(node))
        found.append(
            Rule(
                tuple(map(_phrase, known.values())),
                outline.answer(speaker),
                float(nodes.answer[speaker]),
                float(weight),
                float(errors),
                float(weight / nodes.weight[0]),
            )
        )

    if len(nodes) == 1:
        add({}, 0, 0)
    known_by_depth: list[dict[str, list[Condition]]] = [{}]
    for branch in outline.branches():
        above, name = known_by_depth[branch.depth], branch.condition.attribute.name
        known = above | {name: _merged(above.get(name, []), branch.condition)}
        known_by_depth[branch.depth + 1 :] = [known]
        if outline.ends(branch):
            add(known, branch.node, branch.parent)
    return sorted(found, key=lambda rule: (rule.cell, -rule.weight))


def _merged(earlier: list[Condition], new: Condition) -> list[Condition]:
    """What is known of one attribute after another test on it."""
    if new.sign in ("=", "missing"):
        return [new]
    if new.sign == "!=":
        return [*earlier, new]
    alike = [each for each in (*earlier, new) if each.sign == new.sign]
    tightest = (min if new.sign == "<=" else max)(alike, key=lambda each: each.cell)
    return [*(each for each in earlier if each.sign != new.sign), tightest]


def _phrase(conditions: list[Condition]) -> str:
    by_sign = {each.sign: each for each in conditions}
    if by_sign.keys() == {"<=", ">"}:
        return f"{by_sign['>'].value} < {by_sign['<=']}"
    return " and ".join(map(str, conditions))
