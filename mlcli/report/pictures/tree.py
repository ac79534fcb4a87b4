"""A tree with the class shares in its nodes, cut where it would grow too large to read."""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import FancyBboxPatch, Rectangle

from mlcli.core.arrays import Floats
from mlcli.learners.tree.outline import Outline, count_branches
from mlcli.report.pictures.style import GREY, INK, MUTED, Key, canvas, legend, tint
from mlcli.report.pictures.text import distinct, inches, short

_FEWEST_BRANCHES = 5
_HEIGHT, _LEVEL, _GAP = 0.62, 1.14, 0.1
"""In inches, like all places here."""


@dataclass(frozen=True)
class _Room:
    depth: int
    width: float
    ends: int
    branches: int


_READABLE = _Room(depth=6, width=11.5, ends=20, branches=10)
_MOST = _Room(depth=30, width=80, ends=100, branches=40)


@dataclass
class _Box:
    """`nodes` is one node, none for a branch that no row took, or several that were merged."""

    nodes: list[int]
    depth: int = 0
    branch: str = ""
    title: str = ""
    detail: str = ""
    cut: bool = False
    merged: bool = False
    x: float = 0.0
    children: list["_Box"] = field(default_factory=list)

    @property
    def width(self) -> float:
        widths = inches([self.title], 10) * 1.14, inches([self.detail], 8), 0.7
        return max(widths) + 0.16

    def walk(self) -> Iterator["_Box"]:
        yield self
        for child in self.children:
            yield from child.walk()


class _Names(Outline):
    """An outline that also knows the short form of each name, with no two alike."""

    @cached_property
    def attributes(self) -> list[str]:
        return distinct([each.name for each in self.schema], 12)

    @cached_property
    def _labels(self) -> list[str]:
        return distinct(self.schema[-1].values, 12)

    def short_answer(self, node: int) -> str:
        return self._labels[int(self.nodes.answer[node])] if self._labels else self.answer(node)


def draw_tree(outline: Outline, title: str, depth: int | None = None) -> Figure:
    """With a `depth`, every node down to it is drawn, as far as the largest picture allows."""
    nodes, target = outline.nodes, outline.schema[-1]
    names = _Names(nodes, outline.schema)
    root = _unfold(names, replace(_MOST, depth=depth) if depth else _READABLE)
    spans = _arrange(root)
    boxes = list(root.walk())
    for box in boxes:
        for child in box.children:
            child.x += box.x
    key = None if target.is_number else Key(target.values, _tally(outline, [0]))
    left, right = min(low for low, _ in spans), max(high for _, high in spans)
    width = max(right - left + 0.1, 5.2)
    height = max((len(spans) - 1) * _LEVEL + _HEIGHT + 0.15, 0.22 * (len(key or ()) + 1))
    total = 1 + count_branches(nodes, outline.schema)
    hidden = total - sum(not box.merged for box in boxes)
    figure = canvas(
        width + 0.25 + (inches([*key.names, short(target.name, 10)]) + 0.8 if key else 0),
        height,
        title,
        "Each bar shows the classes of the training rows that reach the node." * bool(key),
        f"A dashed box is cut short: {hidden:,} of the {total:,} nodes are not drawn."
        * bool(hidden),
    )
    axes = figure.subplots()
    axes.set_axis_off()
    middle = (left + right) / 2
    axes.set(xlim=(middle - width / 2, middle + width / 2), ylim=(0.05 - height, 0.05))
    for box in boxes:
        _draw_box(axes, outline, box, key)
    if key:
        legend(axes, key.bars(), short(target.name, 10), loc="upper left", bbox_to_anchor=(1, 1))
    return figure


def _tally(outline: Outline, nodes: list[int]) -> Floats:
    totals = np.zeros(len(outline.schema[-1].values))
    for node in nodes:
        for label, weight in outline.nodes.tally(node).items():
            totals[label] += weight
    return totals


def _amount(weight: float) -> str:
    return f"{weight:,.{int(weight < 100)}f}".removesuffix(".0")


def _rows(weight: float) -> str:
    return f"{_amount(weight)} row{'s' * (_amount(weight) != '1')}"


def _node_box(outline: _Names, node: int, depth: int, branch: str) -> _Box:
    """The node as an end of the picture, with its majority answer."""
    detail = _rows(outline.nodes.weight[node])
    cut = bool(outline.nodes.attribute[node] >= 0)
    if not cut and (errors := outline.errors(node)) >= 0.05:
        detail += f", {_amount(errors)} wrong"
    return _Box([node], depth, branch, outline.short_answer(node) + " …" * cut, detail, cut)


def _children(outline: _Names, parent: _Box, most: int) -> list[_Box]:
    """The branches. Of more than `most`, the smallest share one box."""
    branches, weights = list(outline.branches_of(parent.nodes[0])), outline.nodes.weight
    sizes = np.array([0 if each.node is None else weights[each.node] for each in branches])
    order = np.argsort(-sizes, kind="stable").tolist()
    kept = sorted(order if len(order) <= most else order[: most - 1])
    boxes, depth = [], parent.depth + 1
    outcomes = [branches[place].condition.outcome for place in kept]
    if branches[0].condition.attribute.type != "numeric":
        outcomes = distinct(outcomes, 12)
    for place, text in zip(kept, outcomes, strict=True):
        branch = branches[place]
        for sign, symbol in ("<= ", "≤ "), ("!= ", "≠ "):
            text = symbol + text.removeprefix(sign) if text.startswith(sign) else text
        if branch.node is None:
            boxes.append(_Box([], depth, text, outline.short_answer(branch.parent), "no rows"))
        else:
            boxes.append(_node_box(outline, branch.node, depth, text))
    if rest := order[len(kept) :]:
        merged = [node for place in rest if (node := branches[place].node) is not None]
        text = f"{len(rest):,} more values"
        boxes.append(
            _Box(merged, depth, text, "…", _rows(sizes[rest].sum()), cut=True, merged=True)
        )
    return boxes


def _unfold(outline: _Names, room: _Room) -> _Box:
    """Open the nodes with the most rows first, while there is room."""
    nodes, root, order = outline.nodes, _node_box(outline, 0, 0, ""), count()

    def fits() -> bool:
        if sum(not box.children for box in root.walk()) > room.ends:
            return False
        lows, highs = zip(*_arrange(root), strict=True)
        return bool(max(highs) - min(lows) <= room.width)

    waiting = [(0.0, next(order), root)] if root.cut else []
    while waiting:
        box = heapq.heappop(waiting)[-1]
        answer, box.title = box.title, outline.attributes[nodes.attribute[box.nodes[0]]]
        box.children = _children(outline, box, room.branches)
        while len(box.children) > (2 if box is root else _FEWEST_BRANCHES) and not fits():
            box.children = _children(outline, box, len(box.children) - 1)
        if not fits():
            box.title, box.children = answer, []
            continue
        box.cut = False
        for child in box.children:
            if child.cut and not child.merged and child.depth < room.depth:
                heapq.heappush(waiting, (-nodes.weight[child.nodes[0]], next(order), child))
    return root


def _arrange(box: _Box) -> list[tuple[float, float]]:
    """Pack the children side by side under the box. Returns the subtree's span on each level."""
    spans: list[tuple[float, float]] = []
    for child in box.children:
        own = _arrange(child)
        child.x = max((a[1] + _GAP - b[0] for a, b in zip(spans, own, strict=False)), default=0)
        moved = [(low + child.x, high + child.x) for low, high in own]
        shared = [(a[0], b[1]) for a, b in zip(spans, moved, strict=False)]
        spans = shared + spans[len(shared) :] + moved[len(shared) :]
    middle = (box.children[0].x + box.children[-1].x) / 2 if box.children else 0
    for child in box.children:
        child.x -= middle
    half = max(box.width, inches([box.branch], 9)) / 2
    return [(-half, half), *((low - middle, high - middle) for low, high in spans)]


def _draw_box(axes: Axes, outline: Outline, box: _Box, key: Key | None) -> None:
    top, width = -box.depth * _LEVEL, box.width
    left, bottom = box.x - width / 2, top - _HEIGHT
    for child in box.children:
        fork = bottom - 0.13
        path = [box.x, box.x, child.x, child.x], [bottom, fork, fork, top - _LEVEL]
        axes.plot(*path, color=GREY, lw=1.1, zorder=1)
        backing = {"fc": "white", "ec": "none", "pad": 1}
        axes.text(
            child.x, fork - 0.19, child.branch, ha="center", va="center", size=9, bbox=backing
        )
    weights = np.bincount(key.slots, _tally(outline, box.nodes), len(key)) if key else np.zeros(0)
    is_leaf = not box.children and not box.cut
    face = tint(GREY, 0.25 * is_leaf)
    if key and is_leaf and box.nodes:
        face = tint(key.colours[key.slots[int(outline.nodes.answer[box.nodes[0]])]], 0.18)
    shape = f"round,pad=0,rounding_size={0.02 if box.children else 0.09}"
    edge = {"ec": INK if box.children else MUTED, "ls": "--" if box.cut else "-", "lw": 0.9}
    axes.add_patch(FancyBboxPatch((left, bottom), width, _HEIGHT, shape, fc=face, zorder=2, **edge))  # type: ignore[arg-type]
    drop = 0 if weights.any() else 0.08
    weight = "bold" if box.children else "normal"
    axes.text(box.x, top - 0.15 - drop, box.title, ha="center", va="center", weight=weight)
    axes.text(box.x, top - 0.32 - drop, box.detail, ha="center", va="center", size=8, color=MUTED)
    start = left + 0.08
    for slot in np.flatnonzero(weights).tolist():
        assert key
        length = (width - 0.16) * weights[slot] / weights.sum()
        style = key.fill(slot) | {"lw": 0.5 * (length > 0.03)}
        axes.add_patch(Rectangle((start, bottom + 0.07), length, 0.12, zorder=3, **style))
        start += length
