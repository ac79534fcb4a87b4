"""The report of `train`: that of its scores, with the model in words and in pictures."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from mlcli.core.dataset import Dataset
from mlcli.evaluate.holdout import Scores
from mlcli.model.model import Model
from mlcli.report.document import Pictures, Report
from mlcli.report.results import alternative_blocks, holdout_report, train_command


def training_report(
    model: Model,
    scores: Scores,
    parts: Mapping[str, Dataset],
    loss: str | None,
    axes: Sequence[str] = (),
    command: Callable[[str], str] = train_command,
    draw: str | None = None,
) -> Report:
    report = holdout_report(model, scores, parts["train"].name, loss, with_model=True, draw=draw)

    def pictures() -> Pictures:
        from mlcli.report.pictures.regions import draw_regions
        from mlcli.report.pictures.regression import draw_fit, draw_surface
        from mlcli.report.pictures.view import View, fits_in_a_plane
        from mlcli.report.show import model_pictures

        if draw:
            yield from report.pictures()
        if axes or fits_in_a_plane(model):
            view = View(model, parts, axes)
            if model.task == "classification":
                yield draw_regions(view)
            else:
                yield draw_surface(view) if view.columns[1:] else draw_fit(view)
        yield from model_pictures(model)
        if not draw:
            yield from report.pictures()

    return replace(
        report, blocks=[*report.blocks, *alternative_blocks(model, command)], pictures=pictures
    )
