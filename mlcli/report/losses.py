"""How each loss is named and shown."""

from mlcli.report.document import Figure, number_text, percent

LOSS_TITLES = {
    "zero_one": "zero-one loss",
    "squared": "squared loss",
    "absolute": "absolute loss",
    "cost": "mean cost",
}


def loss_cell(loss: str, value: float) -> Figure:
    return percent(value) if loss == "zero_one" else Figure(value, number_text(value))


def loss_text(loss: str, value: float) -> str:
    return loss_cell(loss, value).text
