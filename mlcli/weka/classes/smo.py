"""SMO: support vector machines for classes."""

from collections.abc import Iterator

import numpy as np

from mlcli.core.learner import Schema
from mlcli.learners.svm.learner import Svm
from mlcli.learners.svm.predictor import FittedSvm
from mlcli.learners.svm.weka.record import RIDGE, calibration_schema
from mlcli.learners.svm.weka.scaling import column_order
from mlcli.weka import kernels
from mlcli.weka.classes.smoreg import smoreg
from mlcli.weka.declaration import Classifier
from mlcli.weka.scheme import Fixed, Inert, Nested, Part, Refused, Switch, Value, as_double
from mlcli.weka.setup import View
from mlcli.weka.text import aligned, rounded


def smo(svm: Svm, fitted: FittedSvm, view: View) -> str:
    schema, record = view.schema, fitted.weka
    assert record is not None
    if not fitted.declared_labels:
        # A saved model's options do not say which kind of class it had.
        return smoreg(svm, fitted, view)
    labels, calibrators = schema[-1].values, iter(record.calibrators)
    text = [f"SMO\n\nKernel used:\n  {kernels.kernel_text(fitted.machines.kernel)}\n\n"]
    for machine, ((own, rival), sums) in enumerate(
        zip(fitted.contests, _sums(svm, fitted, schema), strict=True)
    ):
        text.append(f"Classifier for classes: {labels[own]}, {labels[rival]}\n\n")
        if has_rows := record.weights[machine] > 0:
            text.append(f"BinarySMO\n\n{sums}\n\n{kernels.work_text(fitted, machine)}")
        else:
            text.append("BinarySMO: No model built yet.\n")
        if record.calibrators and has_rows:
            from mlcli.weka.classes.logistic import logistic_text

            pair = calibration_schema(labels[own], labels[rival])
            calibration = logistic_text(RIDGE, next(calibrators), pair)
            text.append(f"\n\nCalibration model fit to the output:\n{calibration}")
        elif record.calibrators:
            text.append("\n\nNo calibration model has been fit.\n")
        text.append("\n\n")
    return "".join(text)


def _sums(svm: Svm, fitted: FittedSvm, schema: Schema) -> Iterator[str]:
    """Each machine's output as a sum. WEKA's has the other sign: it favours the later class."""
    machines, order = fitted.machines, column_order(fitted.space)
    names, vectors = kernels.input_names(svm, fitted, schema), []
    if machines.vectors is not None:
        cells, places = np.unique(machines.vectors.dense()[order].T, return_inverse=True)
        texts = np.array([f"{rounded(cell, 6)} " for cell in cells.tolist()], object)
        vectors = ["".join(row) for row in texts[places.reshape(-1, len(order) or 1)]]
    for machine, intercept in enumerate(machines.intercepts.tolist()):
        constant = kernels.signed_term(-intercept)
        if machines.vectors is None:
            weights = -machines.coefficients.dense(np.array([machine], np.int32))[order, 0]
            terms = "".join(
                f" + {aligned(weights[j], 12, 4)} * {names[j]}\n" for j in np.flatnonzero(weights)
            )
            heading = "Machine linear: showing attribute weights, not support vectors."
            yield f"{heading}\n\n{_opened(terms, '   ')}{constant}"
        else:
            support = kernels.in_training_order(fitted, machine)
            terms = "".join(
                f"{kernels.signed_term(-beta)} * <{vectors[vector]}> * X]\n"
                for _, vector, beta in support
            )
            yield f"{_opened(terms)}{constant}\n\nNumber of support vectors: {len(support)}"


def _opened(terms: str, indent: str = "") -> str:
    """The first term has no plus sign."""
    return indent + terms[3:] if terms.startswith(" + ") else terms


_LOGISTIC = Part(
    "weka.classifiers.functions.Logistic",
    flags=(
        Refused("-C", "conjugate gradients"),
        Refused("-S", "no standardising"),
        Fixed("-R", "1.0E-8"),
        Fixed("-M", "-1"),
        Inert("-output-debug-info"),
        Inert("-do-not-check-capabilities"),
        Fixed("-num-decimal-places", "4"),
        Inert("-batch-size", "100", always=False),
    ),
)
CLASSIFIER = Classifier(
    "weka.classifiers.functions.SMO",
    f"{kernels.RECIPE},calibrate=false",
    smo,
    (
        Inert("-no-checks"),
        kernels.COST,
        Value("-L", "tolerance", "X", text=as_double),
        Fixed("-P", "1.0E-12"),
        kernels.SCALE,
        Switch("-M", "calibrate"),
        Value("-V", "folds", words={"-1": None}),
        Value("-W", "seed", "SEED"),
        kernels.KERNEL,
        Nested("-calibrator", "calibrator", (_LOGISTIC,)),
    ),
    only_labels=True,
    keeps_seed=True,
    unprinted=kernels.without_counts,
)
