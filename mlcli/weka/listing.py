"""WEKA's list of predictions, as plain text or CSV."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from mlcli.core.arrays import Floats
from mlcli.core.attribute import Attribute
from mlcli.core.columns import listed_columns
from mlcli.core.dataset import Dataset
from mlcli.core.errors import note
from mlcli.core.predictions import Predictions
from mlcli.weka.files import DECIMALS
from mlcli.weka.filters import by_position, range_text
from mlcli.weka.flags import Flags, resolve, split_words
from mlcli.weka.text import aligned, quoted, rounded

_PACKAGE = "weka.classifiers.evaluation.output.prediction."
_SHARED = {"-p": "COLUMNS", "-distribution": "", "-decimals": "N", "-file": "FILE", "-suppress": ""}
_FORMATS = {f"{_PACKAGE}PlainText": _SHARED, f"{_PACKAGE}CSV": _SHARED | {"-use-tab": ""}}


def _spelt(cells: Floats, spell: Callable[[float], str], missing: str = "?") -> list[str]:
    """Each distinct cell is spelt once."""
    distinct, places = np.unique(cells, return_inverse=True)
    words = [missing if cell != cell else spell(cell) for cell in distinct.tolist()]
    return list(np.array(words, object)[places].tolist())


def _cells(attribute: Attribute, cells: Floats) -> list[str]:
    if attribute.type == "date":
        from mlcli.io.arff_header import DEFAULT_DATE_FORMAT
        from mlcli.io.dates import DatePattern

        pattern = DatePattern(attribute.date_format or DEFAULT_DATE_FORMAT)
        return _spelt(cells, lambda cell: quoted(pattern.format_all(np.array([cell]))[0]))
    if attribute.is_number:
        return _spelt(cells, lambda cell: rounded(cell, DECIMALS))
    return _spelt(cells, lambda cell: quoted(attribute.values[int(cell)]))


@dataclass(frozen=True)
class Listing:
    """`separator` is None for plain text. `columns` are the attributes to show beside each row."""

    separator: str | None
    columns: str
    distribution: bool
    decimals: int
    file: str | None
    suppress: bool

    @staticmethod
    def of(general: Flags) -> "Listing | None":
        if "-distribution" in general and "-p" not in general:
            raise general.error("-distribution needs -p, or a place inside -classifications")
        if "-classifications" in general:
            if general.given.get("-p", "0") != "0" or "-distribution" in general:
                note("-p has no effect beside -classifications; put it inside that flag's value")
            name, *words = split_words(general.given["-classifications"])
            name = resolve(name, _FORMATS, "output format")
            flags = Flags.parse(name, words, _FORMATS[name])
        elif "-p" in general:
            flags = general
        else:
            return None
        return Listing(
            ("\t" if "-use-tab" in flags else ",") if flags.owner == "CSV" else None,
            "" if flags.given.get("-p", "0") in ("0", "none") else range_text(flags, "-p"),
            "-distribution" in flags,
            flags.number("-decimals", 3, 0, 100),
            flags.get("-file"),
            "-suppress" in flags and "-file" in flags,
        )

    def shown(self, data: Dataset) -> list[int]:
        listed = listed_columns(data.names, by_position(self.columns, data.names))
        return sorted(index for index in listed if index != data.class_index)

    def text(self, parts: Sequence[tuple[Dataset, Predictions]]) -> str:
        """Rows are numbered from 1 in each part."""
        data, predictions = parts[0][0], Predictions.join([part for _, part in parts])
        numbers = [str(row + 1) for _, part in parts for row in range(len(part))]
        shown = self.shown(data)
        names = [data.names[index] for index in shown]
        values = [
            _cells(data.attributes[i], np.concatenate([rows.column(i) for rows, _ in parts]))
            for i in shown
        ]
        heads, columns = ["inst#", "actual", "predicted", "error"], [numbers]
        if predictions.probabilities is None:
            columns += self._numbers(predictions)
        else:
            heads.append("distribution" if self.distribution else "prediction")
            columns += self._labels(predictions, predictions.probabilities)
        if self.separator is None:
            lines = self._plain(heads, columns, names, values)
        else:
            if self.distribution and predictions.probabilities is not None:
                heads += [""] * (predictions.probabilities.shape[1] - 1)
            if self.columns and not shown:
                # A range that holds only the class leaves an empty column.
                names, values = [""], [[""] * len(numbers)]
            rows = [[*heads, *names], *zip(*columns, *values, strict=True)]
            lines = map(self.separator.join, rows)
        return "".join(f"{line}\n" for line in lines)

    @property
    def _width(self) -> int:
        return 7 + self.decimals

    def _numbers(self, predictions: Predictions) -> list[list[str]]:
        def spell(number: float) -> str:
            if self.separator:
                return rounded(number, self.decimals)
            return aligned(number, self._width, self.decimals)

        actual, predicted = predictions.actual, predictions.predicted
        with np.errstate(over="ignore"):
            return [_spelt(cells, spell) for cells in (actual, predicted, predicted - actual)]

    def _labels(self, predictions: Predictions, probabilities: Floats) -> list[list[str]]:
        labels, actual, predicted = (
            predictions.target.values,
            predictions.actual,
            predictions.predicted,
        )
        answered = ~np.isnan(predicted)
        chosen = np.nan_to_num(predicted).astype(np.intp)

        def spell(probability: float) -> str:
            return rounded(probability, self.decimals)

        if self.distribution:
            cells = np.array(_spelt(probabilities.ravel(), spell), object)
            cells = cells.reshape(probabilities.shape)
            cells[answered, chosen[answered]] = "*" + cells[answered, chosen[answered]]
            last = [(self.separator or ",").join(row) for row in cells.tolist()]
            last = np.where(answered, np.array(last, object), "?").tolist()
        else:
            confidence = probabilities[np.arange(len(chosen)), chosen]
            last = _spelt(np.where(answered, confidence, np.nan), spell)
        wrong = answered & ~np.isnan(actual) & (actual != predicted)
        # WEKA quotes only the actual label, which in CSV would let the other one split its cell.
        answer = self._csv_label if self.separator else str
        return [
            _spelt(actual, lambda cell: f"{int(cell) + 1}:{quoted(labels[int(cell)])}", "1:?"),
            _spelt(predicted, lambda cell: f"{int(cell) + 1}:{answer(labels[int(cell)])}"),
            np.where(wrong, "+", "").tolist(),
            last,
        ]

    def _csv_label(self, label: str) -> str:
        return quoted(label) if set(label) & {self.separator, "\n", "\r"} else label

    def _plain(
        self, heads: list[str], columns: list[list[str]], names: list[str], values: list[list[str]]
    ) -> Iterator[str]:
        head = f"{heads[0]:>9} {heads[1]:>10} {heads[2]:>10} "
        head += " ".join(heads[3:]) if len(heads) > 4 else f"{heads[3]:>10}"
        yield head + (f" ({','.join(names)})" if self.columns else "")
        extras = [f"({','.join(row)})" for row in zip(*values, strict=True)] or [""] * len(
            columns[0]
        )
        cell = f"{{:>{self._width}}}"
        rest = " {:^5} {}" if len(heads) > 4 else f" {cell}"
        yield from map(f"{{:>9}} {cell} {cell}{rest} {{}}".format, *columns, extras)
