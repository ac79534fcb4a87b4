"""SMOreg: a support vector machine for a numeric class."""

from mlcli.learners.svm.learner import Svm
from mlcli.learners.svm.predictor import FittedSvm
from mlcli.learners.svm.weka.scaling import column_order
from mlcli.weka import kernels
from mlcli.weka.declaration import Classifier
from mlcli.weka.flags import Flags, split_words
from mlcli.weka.scheme import Fixed, Inert, Nested, Part, Value, as_double
from mlcli.weka.setup import View
from mlcli.weka.text import in_full


def smoreg(svm: Svm, fitted: FittedSvm, view: View) -> str:
    machines = fitted.machines
    if machines.vectors is None:
        weights = machines.coefficients.dense()[column_order(fitted.space), 0].tolist()
        named = zip(weights, kernels.input_names(svm, fitted, view.schema), strict=True)
        lines = ["weights (not support vectors):"]
        lines += [f"{kernels.signed_term(weight)} * {name}" for weight, name in named]
    else:
        lines = ["Support vectors:"]
        for row, _, beta in kernels.in_training_order(fitted, 0):
            lines.append(f"{'+' * (beta > 0)}{in_full(beta)} * k[{row}]")
    lines.append(kernels.signed_term(float(machines.intercepts[0])))
    return "\n".join(["SMOreg\n", *lines, "\n\n", kernels.work_text(fitted, 0)])


def _check(flags: Flags) -> None:
    name, *words = split_words(flags.given.get("-I", "RegSMOImproved -V"))
    if name.endswith("RegSMOImproved") and not {"-V", "-h"} & {*words}:
        raise flags.error("RegSMOImproved without -V (variant 2) is not supported; add -V")


_OPTIMISER = Part(
    f"{kernels.PACKAGE}.RegSMOImproved",
    flags=(
        Value("-T", "tolerance", "X", text=as_double),
        Inert("-V"),
        Fixed("-P", "1.0E-12"),
        Value("-L", "epsilon", "X", text=as_double),
        Inert("-W", "1"),
    ),
)
CLASSIFIER = Classifier(
    "weka.classifiers.functions.SMOreg",
    f"{kernels.RECIPE},epsilon=0.001",
    smoreg,
    (kernels.COST, kernels.SCALE, Nested("-I", "optimiser", (_OPTIMISER,)), kernels.KERNEL),
    _check,
    unprinted=kernels.without_counts,
)
