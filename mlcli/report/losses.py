"""How each loss, or a figure in its place, is named and shown."""

from mlcli.evaluate.evaluation import SHARES
from mlcli.report.document import Figure, number_text, percent

LOSS_TITLES = {
    "zero_one": "zero-one loss",
    "squared": "squared loss",
    "absolute": "absolute loss",
    "cost": "mean cost",
}
LEADING_FIGURES = {"RMSE": "rmse", "MAE": "absolute_loss", "R²": "r2"}
"""What a table starts with when the class is numeric."""


def loss_title(loss: str) -> str:
    return LOSS_TITLES.get(loss, loss)


def is_share(loss: str) -> bool:
    return loss in ("zero_one", *SHARES)


def loss_cell(loss: str, value: float) -> Figure:
    return percent(value) if is_share(loss) else Figure(value, number_text(value))


def loss_text(loss: str, value: float) -> str:
    return loss_cell(loss, value).text
