"""A classifier's command line in native words."""

import csv
import io
import shlex
from collections.abc import Iterator

from mlcli.core.options import value_text
from mlcli.model.decision import Costs
from mlcli.weka.job import native
from mlcli.weka.request import Request


def _piped(costs: Costs) -> str:
    """The start of a pipeline that gives the matrix to `--costs -`."""

    def line(*cells: str) -> str:
        text = io.StringIO()
        csv.writer(text, lineterminator="").writerow(cells)
        return text.getvalue()

    rows = zip(costs.labels, costs.matrix.tolist(), strict=True)
    lines = [line("actual", *costs.labels), *(line(a, *map(value_text, row)) for a, row in rows)]
    return f"printf '%s\\n' {shlex.join(lines)} | "


def explain_classifier(job: Request) -> Iterator[str]:
    flags = job.flags
    if "-m" in flags:
        yield "# -m only scores the answers; the nearest option, --costs, also changes them"
    for flag in "-k", "-threshold-file":
        if flag in flags:
            yield f"# {flag} has no native option"
    needs_model = "-g" in flags or job.listing is not None
    model = flags.get("-d") or flags.get("-l") or ("weka.model" if needs_model else None)
    if job.setup:
        yield from _training(job, job.setup.seed, model)
    elif not needs_model:
        yield native("test", model, flags.get("-T"))
    if "-g" in flags:
        yield native("show", model, "--as", "dot")
    elif job.listing:
        if job.method in ("folds", "split"):
            yield "# predict labels a file, so make the held-out rows with `mlcli split` first"
        rows = flags.get("-T") or flags.get("-t")
        yield native("predict", model, rows, *["--probabilities"] * job.listing.distribution)


def _training(job: Request, learner_seed: int, model: str | None) -> Iterator[str]:
    flags, recipe, data = job.flags, job.recipe, job.training
    common = [flags.given["-t"], "-l", recipe.learner.spec()]
    common += [word for step in recipe.filters for word in ("-f", step.spec())]
    if data.class_index != len(data.attributes) - 1:
        common += ["-c", data.class_attribute.name]
    if data.task == "regression" and not flags.given["-t"].endswith((".arff", ".arff.gz")):
        common += ["--task", "regression"]
    pipe = ""
    if costs := recipe.decision.costs:
        pipe = _piped(costs)
        common += ["--costs", "-", *["--reweight"] * recipe.decision.reweight]

    def command(name: str, seed: int, *words: object) -> str:
        return pipe + native(name, *common, *words, *["--seed", seed] * (seed != 1))

    if model or job.method in ("test", "training"):
        test = ["--test", flags.given["-T"]] if job.method == "test" else []
        yield command("train", learner_seed, *test, *["-o", model] * bool(model))
    if "-g" in flags or job.method in ("test", "training"):
        return
    # J48's seed moves nothing but WEKA's rounding.
    draws = job.setup and job.setup.draws and recipe.learner.name != "tree"
    if draws and learner_seed != job.seed:
        yield f"# one --seed serves both the shuffle and the {recipe.learner.name}"
    if job.method == "folds":
        yield command("crossval", job.seed, "--folds", job.folds)
    else:
        yield "# --split shuffles and stratifies, so it holds out other rows than WEKA does"
        yield command("train", job.seed, "--split", f"{job.percent:g}/{100 - job.percent:g}")
