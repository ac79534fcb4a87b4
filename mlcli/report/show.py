"""A saved model in full, and where it came from."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from mlcli.core.errors import UsageError, listing, note
from mlcli.learners.tree.outline import Outline
from mlcli.learners.tree.predictor import FittedTree
from mlcli.model.model import Model
from mlcli.report import escape
from mlcli.report.document import (
    Block,
    Cell,
    Pictures,
    Report,
    Table,
    Verbatim,
    count,
    plural,
)
from mlcli.report.results import alternative_blocks, model_json, setting_json, task_line


def outline_of(model: Model, form: str) -> Outline:
    if not isinstance(model.predictor, FittedTree):
        raise UsageError(f"{form} is for a single tree, but this model is {model.learner.name}")
    return Outline(model.predictor.nodes, model.schema)


def has_picture(model: Model) -> bool:
    return isinstance(model.predictor, FittedTree) or bool(model.predictor.losses_by_step())


def model_pictures(model: Model, depth: int | None = None) -> Pictures:
    """The pictures that need no data: a tree, or the loss after each step of training."""
    if curve := model.predictor.losses_by_step():
        from mlcli.report.pictures.steps import draw_steps
        from mlcli.report.pictures.text import subject

        yield draw_steps(curve, subject(model.spec(), model.origin.relation))
    if isinstance(model.predictor, FittedTree):
        from mlcli.report.pictures.text import subject
        from mlcli.report.pictures.tree import draw_tree

        title = f"{subject(model.spec(), model.origin.relation)}: {model.summary()}"
        yield draw_tree(outline_of(model, "--plot"), title, depth)


def show_report(model: Model, *, as_rules: bool, depth: int | None = None) -> Report:
    pictures = partial(model_pictures, model, depth)
    origin, described = model.origin, _provenance_json(model)
    blocks: list[Block] = [
        task_line(model.target, model.spec(), origin.relation),
        Verbatim(list(_provenance(model)), "Origin"),
    ]
    if not as_rules:
        lines = list(model.describe())
        blocks.append(Verbatim(lines, f"Model: {model.summary()}"))
        blocks += alternative_blocks(model)
        return Report(blocks, described | {"text": lines}, None, pictures)
    found = model.predictor.rules(model.schema)
    if found is None:
        raise UsageError(f"--as rules is for a single tree or rules, not for {model.learner.name}")
    remarks = list(model.preparation.remarks())
    blocks.append(Verbatim([*remarks, *found.lines()], f"Rules: {len(found.rules)}"))
    rows: list[list[Cell]] = []
    listed = []
    for rule in found.rules:
        weight, share = rule.weight, found.coverage(rule)
        wrong = None if weight is None else rule.errors
        counts = [None if each is None else count(each) for each in (weight, wrong)]
        rows.append([rule.answer, " and ".join(rule.conditions), *counts, share])
        listed.append(
            {"if": rule.conditions, "then": rule.answer, "rows": weight, "wrong": wrong}
            | {"coverage": share}
        )

    def sheet() -> Table:
        for remark in remarks:
            note(remark)
        return Table(["then", "if", "rows", "wrong", "coverage"], rows)

    described |= {"rules": listed, "ordered": found.ordered, "remarks": remarks}
    return Report(blocks, described, sheet, pictures)


def _provenance(model: Model) -> Iterator[str]:
    origin, decision = model.origin, model.preparation.decision
    features = [each.name for each in model.attributes if each != model.target]
    yield f"data:       {origin.relation}, {plural(origin.rows, 'row')}"
    yield f"SHA-256:    {origin.sha256}"
    yield f"attributes: {listing(features, 12)}"
    yield f"seed:       {origin.seed}"
    if decision.positive is not None:
        yield f"positive:   {decision.positive}"
    if decision.threshold is not None:
        yield f"threshold:  the positive class from a probability of {decision.threshold}"
    if decision.reweight:
        yield "weights:    each class by the cost of its mistakes"
    elif decision.costs:
        yield "decision:   the label of least expected cost"
    if decision.reject_below is not None:
        yield f"rejects:    below a probability of {decision.reject_below:g}"


def _provenance_json(model: Model) -> dict[str, Any]:
    origin = model.origin
    return setting_json(model.learner, model.preparation.filters) | {
        "class": model.target.name,
        "labels": model.labels,
        "positive": model.preparation.decision.positive,
        "threshold": model.preparation.decision.threshold,
        "attributes": [
            {"name": a.name, "type": a.type, "values": a.values} for a in model.attributes
        ],
        "seed": origin.seed,
        "data": {"relation": origin.relation, "rows": origin.rows, "sha256": origin.sha256},
        "model": model_json(model) | _parameters(model),
    }


def _parameters(model: Model) -> dict[str, Any]:
    """The coefficients, of a model that has them."""
    listed = getattr(model.shown, "parameters", None)
    return listed(model.schema) if listed else {}


def tree_dot(model: Model) -> str:
    outline = outline_of(model, "--as dot")
    nodes = outline.nodes

    def box(name: int, node: int | None, parent: int) -> str:
        if node is not None and nodes.attribute[node] >= 0:
            return f'  n{name} [label="{escape.dot(outline.schema[nodes.attribute[node]].name)}"];'
        return f'  n{name} [shape=box, label="{escape.dot(outline.verdict(node, parent))}"];'

    lines = ["digraph tree {", box(0, 0, 0)]
    for spare, branch in enumerate(outline.branches(), len(nodes)):
        name = spare if branch.node is None else branch.node
        lines.append(box(name, branch.node, branch.parent))
        lines.append(
            f'  n{branch.parent} -> n{name} [label="{escape.dot(branch.condition.outcome)}"];'
        )
    return "\n".join([*lines, "}", ""])
