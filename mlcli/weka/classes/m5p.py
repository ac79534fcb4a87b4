"""M5P: a model tree."""

from collections.abc import Iterator

from mlcli.learners.m5.learner import M5
from mlcli.learners.m5.predictor import FittedM5
from mlcli.learners.rules.premises import ABOVE
from mlcli.weka.declaration import Classifier
from mlcli.weka.scheme import Inert, Switch, Value, as_double
from mlcli.weka.setup import View
from mlcli.weka.text import escaped, rounded

FLAGS = (
    Switch("-N", "prune", False),
    Switch("-U", "smoothing", 0),
    Switch("-R", "linear", False),
    Value("-M", "min_leaf", "X", text=as_double),
)


def title(learner: M5) -> str:
    kind = "model" if learner.linear else "regression"
    return f"M5 {'un' * (not learner.prune)}pruned {kind}"


def equation_texts(model: FittedM5, view: View) -> Iterator[str]:
    schema, equations = view.schema, model.equations
    names, order = equations.names(schema), equations.order()

    def signed(number: float) -> str:
        return f"{'-' if number < 0 else '+'} {rounded(abs(number), view.decimals)}"

    for intercept, row in zip(*equations.in_user_units(), strict=True):
        used = order[row[order] != 0].tolist()
        parts = [f"{signed(row[column])} * {names[column]} " for column in used]
        if used:
            parts[0] = f"{rounded(row[used[0]], view.decimals)} * {names[used[0]]} "
        yield f"\n{schema[-1].name} = " + "".join(f"\n\t{p}" for p in [*parts, signed(intercept)])


def support(model: FittedM5, rule: int, view: View) -> str:
    """The rule's rows, and its error as a percentage of the class's deviation."""
    rows, error = int(model.weights[rule]), model.errors[rule]
    return f"{rows}/{rounded(100 * error, view.decimals - 1)}%" if error >= 0 else f"{rows}"


def m5p(learner: M5, model: FittedM5, view: View) -> str:
    names = model.equations.names(view.schema)
    lines = [f"{title(learner)} tree:"]
    lines += ["(using smoothed linear models)"] * bool(learner.smoothing)
    lines.append(f"LM1 ({support(model, 0, view)})" if model.size == 1 else "")
    for rule, depth, test, ends in model.branches():
        outcome = f"{'> ' if test.sign == ABOVE else '<='} {rounded(test.cut, view.decimals - 1)}"
        end = f"LM{rule + 1} ({support(model, rule, view)})" if ends else ""
        lines.append(f"{'|   ' * depth}{names[test.attribute]} {outcome} : {end}")
    for number, equation in enumerate(equation_texts(model, view), 1):
        lines.append(f"\nLM num: {number}{equation}")
    return "\n".join([*lines, f"\nNumber of Rules : {model.size}"])


def m5p_graph(_: M5, model: FittedM5, view: View) -> str:
    names, lines, path = model.equations.names(view.schema), [], [0]

    def leaf(node: int, rule: int) -> str:
        label = f"LM {rule + 1} ({support(model, rule, view)})"
        return f'N{node} [label="{label}" shape=box style=filled ]'

    for node, (rule, depth, test, ends) in enumerate(model.branches(), 1):
        path[depth + 1 :] = [node]
        if test.sign != ABOVE:
            lines.append(f'N{path[depth]} [label="{escaped(names[test.attribute])}"]')
        outcome = f"{'>' if test.sign == ABOVE else '<='}{rounded(test.cut, view.decimals - 1)}"
        lines.append(f'N{path[depth]}->N{node} [label="{outcome}"]')
        lines += [leaf(node, rule)] * ends
    return "\n".join(["digraph M5Tree {", *(lines or [leaf(0, 0)]), "}\n"])


CLASSIFIER = Classifier(
    "weka.classifiers.trees.M5P",
    "m5:min_leaf=4,compat=weka",
    m5p,
    (*FLAGS, Inert("-num-decimal-places", "4"), Inert("-L")),
    graph=m5p_graph,
    decimals=4,
    takes_weights=False,
)
