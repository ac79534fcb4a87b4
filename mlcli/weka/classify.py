"""Running a classifier as WEKA does: its trials, and the order of its report."""

from collections.abc import Callable, Iterator
from functools import cached_property
from time import perf_counter

from mlcli.core.columns import find_column
from mlcli.core.dataset import Dataset
from mlcli.core.predictions import Predictions
from mlcli.model.decision import Costs
from mlcli.model.model import Model
from mlcli.weka.costs import costs_for, matrix_text, read_matrix
from mlcli.weka.explain import explain_classifier
from mlcli.weka.files import read_like
from mlcli.weka.filters import by_position
from mlcli.weka.job import Job, Output
from mlcli.weka.models import check_drawable, model_graph, model_text
from mlcli.weka.request import Request
from mlcli.weka.statistics import statistics
from mlcli.weka.text import rounded
from mlcli.weka.trials import Trial, cross_validation, percentage_split


def _timed(what: str, start: float) -> str:
    return f"\nTime taken to {what}: {rounded(perf_counter() - start, 2)} seconds\n"


class Classify(Request, Job):
    @property
    def inputs(self) -> list[str | None]:
        return [
            *map(self.flags.get, ("-t", "-T", "-l", "-m")),
            self.flags.get("-C") if self.setup and self.setup.costs is not None else None,
        ]

    @property
    def outputs(self) -> list[str]:
        paths = [
            *map(self.flags.get, ("-d", "-threshold-file")),
            self.listing and self.listing.file,
        ]
        return [path for path in paths if path]

    def _fit(self, data: Dataset, *, printed: bool = False) -> Model:
        assert self.setup is not None
        if data.task not in self.setup.tasks:
            needed = "nominal" if data.task == "regression" else "numeric"
            raise data.error(
                f"{self.flags.owner} needs a {needed} class, but {data.class_attribute.name!r} is "
                f"{data.class_attribute.type}; choose another with -c"
                + ", or convert it with NumericToNominal"
                * (needed == "nominal")
            )
        recipe, unprinted = self.recipe, self.setup.kind.unprinted
        if unprinted and not printed:
            recipe = recipe.with_options(unprinted(recipe.learner))
        return recipe.fit(data, self.setup.seed)

    @cached_property
    def model(self) -> Model:
        """Loaded, or fitted to all the training rows."""
        if self.setup:
            return self._fit(self.training, printed=True)
        from mlcli.model.loading import load

        return load(self.flags.given["-l"])

    @cached_property
    def known(self) -> Dataset:
        """The training rows or, under `-l`, just their columns."""
        return self.training if self.setup else self.model.blank_rows(0)

    @cached_property
    def test(self) -> Dataset:
        known = self.known
        if self.kind.test_reader:
            return self.kind.test_reader(self.flags, known)
        test = read_like(self.flags.given["-T"], known.attributes)
        if not self.setup and "-c" in self.flags:
            column = find_column(
                test.names, by_position(self.flags.given["-c"], test.names), "class"
            )
            if test.names[column].casefold() != known.class_attribute.name.casefold():
                raise self.flags.error(
                    f"-c names {test.names[column]!r}, "
                    f"but the model predicts {known.class_attribute.name!r}"
                )
        return test

    @cached_property
    def costs(self) -> Costs | None:
        if "-m" not in self.flags:
            return None
        target = self.known.class_attribute
        return costs_for(read_matrix(self.flags.given["-m"]), target)

    def trials(self, method: str) -> list[Trial]:
        if method == "folds":
            return cross_validation(self._fit, self.recipe, self.training, self.folds, self.seed)
        if method == "split":
            seed = None if "-preserve-order" in self.flags else self.seed
            training, test = percentage_split(self.training, self.percent, seed)
            return [Trial.of(self._fit(training), test, training)]
        test = self.test if method == "test" else self.training
        return [Trial.of(self.model, test, self.training if self.setup else None)]

    def run(self) -> Output:
        # A bad file should be reported before the work, and reading is no part of the times.
        _ = self.setup and self.training, self.costs, "-T" in self.flags and self.test
        _ = "-threshold-file" in self.flags and self.threshold_label
        files: dict[str, Callable[[], list[bytes]]] = {}
        if "-g" in self.flags:
            if self.setup:
                check_drawable(self.setup)
            text = model_graph(self.model, self.setup)
        elif self.listing:
            trials = self.trials(self.method)
            table = self.listing.text([(trial.rows, trial.predictions) for trial in trials]) + "\n"
            if self.listing.file:
                files[self.listing.file] = lambda: [table.encode()]
            place = "under cross-validation" if self.method == "folds" else f"on {self._rows()}"
            text = f"\n\n=== Predictions {place} ===\n\n" + (
                "\n" if self.listing.suppress else table
            )
        else:
            text = "".join(self._report()) + "\n"
        if "-d" in self.flags:
            from mlcli.model.file import model_bytes

            files[self.flags.given["-d"]] = lambda: model_bytes(self.model)
        if self.kind.preamble:
            text = self.kind.preamble(self.flags, self.known, self.method, self.folds) + text
        output = Output.of(text, files)
        if path := self.flags.get("-threshold-file"):
            from mlcli.weka.thresholds import curve_writer, threshold_curve

            tested = Predictions.join([trial.predictions for trial in self.tested])
            curve = threshold_curve(tested, self.threshold_label)
            output = Output([(path, curve_writer(curve, path)), *output.writers])
        return output

    @cached_property
    def tested(self) -> list[Trial]:
        return self.trials(self.method)

    @cached_property
    def threshold_label(self) -> int:
        from mlcli.weka.thresholds import label_number

        target = self.known.class_attribute
        if not target.is_nominal:
            raise self.flags.error("-threshold-file needs a nominal class")
        return label_number(target, self.flags.get("-threshold-label"))

    def _rows(self, method: str | None = None) -> str:
        method = method or self.method
        return "test split" if method == "split" else f"{method} data"

    def _report(self) -> Iterator[str]:
        if "-o" not in self.flags:
            if self.own_words:
                words = (f'"{word}"' if " " in word else word for word in self.own_words)
                yield f"\nOptions: {' '.join(words)} \n"
            start = perf_counter()
            model, building = self.model, _timed("build model", start)
            yield "\n=== Classifier model (full training set) ===\n\n"
            training = self.training if self.setup else None
            yield f"{model_text(model, self.setup, training)}\n{building}"
        if self.costs:
            yield f"\n=== Evaluation Cost Matrix ===\n\n{matrix_text(self.costs.matrix)}"
        if self.setup and "-v" not in self.flags:
            yield self._section("training")
        if self.method != "training":
            yield self._section(self.method)

    def _section(self, method: str) -> str:
        if method in ("training", "test"):
            _ = self.model
        start = perf_counter()
        trials = self.tested if method == self.method else self.trials(method)
        if method == "folds":
            stratified = self.training.task == "classification"
            title = "Stratified cross-validation" if stratified else "Cross-validation"
            head = f"{_timed('perform cross-validation', start)}\n\n=== {title} ==="
        else:
            rows = self._rows(method)
            head = f"{_timed(f'test model on {rows}', start)}\n=== Error on {rows} ==="
        priors = [trial.prior for trial in trials if trial.prior is not None]
        figures = statistics(
            Predictions.join([trial.predictions for trial in trials]),
            Predictions.join(priors) if priors else None,
            self.costs,
            by_class="-do-not-output-per-class-statistics" not in self.flags,
            areas="-no-predictions" not in self.flags,
            complexity="-k" in self.flags,
        )
        return f"{head}\n\n{figures}"

    def explain(self) -> list[str]:
        return list(explain_classifier(self))
