"""MultilayerPerceptron: a network of sigmoid units."""

from dataclasses import dataclass

from mlcli.core.arrays import Floats
from mlcli.core.learner import Learner
from mlcli.learners.mlp.network import Network
from mlcli.weka.classes.zeror import zero_r_instead
from mlcli.weka.declaration import Classifier
from mlcli.weka.flags import Flags
from mlcli.weka.scheme import Flag, Inert, Options, Refused, Switch, Value, as_double
from mlcli.weka.setup import View
from mlcli.weka.text import in_full

_PATIENCE = 20


@dataclass(frozen=True)
class _Layers(Flag):
    argument: str = "N,N,..."
    controls: tuple[str, ...] = ("hidden",)

    def read(self, text: str, flags: Flags) -> Options:
        return {"hidden": "x".join(size.strip() for size in text.split(","))}

    def spell(self, options: Options) -> list[str]:
        return [self.name, str(options["hidden"]).replace("x", ", ")]


@dataclass(frozen=True)
class _HeldOut(Flag):
    """The percentage of rows that decide when to stop."""

    argument: str = "PERCENT"
    controls: tuple[str, ...] = ("holdout", "patience")

    def read(self, text: str, flags: Flags) -> Options:
        percent = flags.number(self.name, 0, low=0, high=99)
        return {"holdout": percent / 100, "patience": _PATIENCE} if percent else {}

    def spell(self, options: Options) -> list[str]:
        share = 0 if options["patience"] is None else float(options["holdout"] or 0)
        return [self.name, f"{100 * share:g}"]


@dataclass(frozen=True)
class _Patience(Flag):
    argument: str = "N"

    def read(self, text: str, flags: Flags) -> Options:
        patience = flags.number(self.name, _PATIENCE, low=1)
        return {"patience" if flags.number("-V", 0) else self.name: patience}

    def spell(self, options: Options) -> list[str]:
        return [self.name, str(options["patience"] or options.get(self.name, _PATIENCE))]


def _check(flags: Flags) -> None:
    flags.number("-L", 0.3, low=0, high=1)
    flags.number("-S", 0, low=0)


def multilayer_perceptron(_: Learner, network: Network, view: View) -> str:
    """The outputs are the first nodes, and the hidden layers follow from the inputs up."""
    schema = view.schema
    labels = schema[-1].values
    if len(schema) == 1:
        priors = network.fallback
        answer = in_full(network.scale.mean) if priors is None else labels[priors.argmax()]
        return zero_r_instead("MultilayerPerceptron", answer)
    *hidden, last = network.shape.matrices(network.weights)
    sources = [f"Attrib {name}" for name in network.inputs.names(schema)]
    lines: list[str] = []

    def nodes(kind: str, first: int, matrix: Floats) -> list[str]:
        return [
            f"{kind} Node {node}\n    Inputs    Weights\n"
            + "".join(
                f"    {source}    {in_full(weight)}\n"
                for source, weight in zip(["Threshold", *sources], weights, strict=True)
            )
            for node, weights in enumerate(matrix.T.tolist(), first)
        ]

    for matrix in hidden:
        first = last.shape[1] + len(lines)
        lines += nodes("Sigmoid", first, matrix)
        sources = [f"Node {first + unit}" for unit in range(matrix.shape[1])]
    classes = (
        f"Class {label}\n    Input\n    Node {node}\n" for node, label in enumerate(labels or [""])
    )
    return "".join([*nodes("Sigmoid" if labels else "Linear", 0, last), *lines, *classes])


CLASSIFIER = Classifier(
    "weka.classifiers.functions.MultilayerPerceptron",
    "mlp:hidden=a,epochs=500,rate=0.3,patience=none,momentum=0.2,compat=weka",
    multilayer_perceptron,
    (
        Value("-L", "rate", "X", text=as_double),
        Value("-M", "momentum", "X", text=as_double),
        Value("-N", "epochs"),
        _HeldOut("-V"),
        Value("-S", "seed", "SEED", text=lambda seed: str(max(int(seed or 0), 0))),
        _Patience("-E"),
        _Layers("-H"),
        Refused("-G", "a window to edit the network in"),
        Inert("-A", listed=False),
        Switch("-B", "binarize", False),
        Switch("-C", "scale_class", False),
        Switch("-I", "scale_inputs", False),
        Switch("-R", "restart", False),
        Switch("-D", "rate_decay"),
        Inert("-resume"),
    ),
    _check,
    default_seed=0,
)
