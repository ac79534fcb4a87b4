"""J48: C4.5."""

import re
from collections.abc import Iterator

from mlcli.core.learner import Schema
from mlcli.learners.tree.learner import Tree
from mlcli.learners.tree.outline import Outline, count_branches
from mlcli.learners.tree.predictor import FittedTree
from mlcli.weka.declaration import Classifier
from mlcli.weka.flags import Flags
from mlcli.weka.scheme import Inert, Options, Switch, Value, same_value
from mlcli.weka.setup import View
from mlcli.weka.text import escaped
from mlcli.weka.trees import branch_text, leaf_text, outcome_text


def _check_j48(flags: Flags) -> None:
    flags.exclusive("-U", "-R")
    flags.exclusive("-U", "-S")
    if not same_value(flags.given.get("-C", "0.25"), "0.25"):
        flags.exclusive("-C", "-U", "-R")
    for flag, default in ("-N", 3), ("-Q", 1):
        if flags.number(flag, default) != default and "-R" not in flags:
            raise flags.error(f"{flag} needs -R")
    flags.number("-M", 2, low=0)


def _reduced_error(options: Options) -> bool:
    return options["prune"] == "validation"


def j48(learner: Tree, tree: FittedTree, view: View) -> str:
    schema = view.schema
    outline = Outline(tree.nodes, schema)
    lines = [f"J48 {'un' * (learner.prune == 'none')}pruned tree", "-" * 18]
    lines.append(f": {leaf_text(outline, 0)}" if len(tree.nodes) == 1 else "")
    for branch in outline.branches():
        end = f": {leaf_text(outline, branch.node, branch.parent)}" if outline.ends(branch) else ""
        lines.append(
            f"{'|   ' * branch.depth}{branch_text(branch, all_digits=learner.binary)}{end}"
        )
    lines.append(f"\nNumber of Leaves  : \t{tree.leaves}")
    lines.append(f"\nSize of the tree : \t{1 + count_branches(tree.nodes, schema)}\n")
    return "\n".join(lines)


def _graph_lines(tree: FittedTree, schema: Schema) -> Iterator[str]:
    """Lines of Graphviz's language."""
    outline, numbers = Outline(tree.nodes, schema), {0: 0}

    def label(text: str) -> str:
        # Graphviz would read an HTML entity as the character that it names.
        return 'label="' + re.sub(r"&(?=#?\w+;)", "&amp;", escaped(text)) + '"'

    def node_line(number: int, node: int | None, parent: int) -> str:
        if node is None or tree.nodes.attribute[node] < 0:
            return f"N{number} [{label(leaf_text(outline, node, parent))} shape=box style=filled ]"
        numbers[node] = number
        return f"N{number} [{label(schema[tree.nodes.attribute[node]].name)} ]"

    yield "digraph J48Tree {"
    yield node_line(0, 0, 0)
    for number, branch in enumerate(outline.branches(), 1):
        outcome = outcome_text(branch.condition, all_digits=tree.nodes.binary)
        yield f"N{numbers[branch.parent]}->N{number} [{label(outcome)}]"
        yield node_line(number, branch.node, branch.parent)
    yield "}"


def j48_graph(_: Tree, tree: FittedTree, view: View) -> str:
    return "".join(f"{line}\n" for line in _graph_lines(tree, view.schema))


CLASSIFIER = Classifier(
    "weka.classifiers.trees.J48",
    "tree:compat=weka",
    j48,
    (
        Switch("-O", "collapse", False),
        Switch("-U", "prune", "none"),
        Switch("-S", "raising", False),
        Switch("-R", "prune", "validation"),
        Switch("-B", "binary"),
        Inert("-L"),
        Switch("-A", "laplace"),
        Switch("-J", "mdl", False),
        Switch("-doNotMakeSplitPointActualValue", "midpoint"),
        Value("-N", "prune_folds", when=_reduced_error),
        Value("-Q", "seed", "SEED", when=_reduced_error),
        Value("-C", "confidence", "X", when=lambda options: options["prune"] == "pessimistic"),
        Value("-M", "min_leaf"),
    ),
    _check_j48,
    graph=j48_graph,
    only_labels=True,
    keeps_seed=True,
)
