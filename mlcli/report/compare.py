"""The report of `compare`."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from mlcli.evaluate.crossval import Plan
from mlcli.evaluate.evaluation import SHARES
from mlcli.evaluate.significance import SIGNIFICANCE
from mlcli.experiments.compare import Contest, Standing
from mlcli.report.document import Block, Cell, Figure, Pictures, Report, Table, percent

OUTCOMES = {"win": "wins", "tie": "ties", "loss": "losses"}


def _cells(contest: Contest, standing: Standing) -> list[Cell]:
    if standing.reason:
        return [None, None, None, None, standing.reason]
    mean, std = standing.mean, standing.std
    figures: list[Cell] = [percent(mean), percent(std)] if contest.figure in SHARES else [mean, std]
    if not standing.outcome:
        return [*figures, None, None, ""]
    p = Figure(standing.p, "<0.0001" if standing.p < 1e-4 else f"{standing.p:.4f}")
    return [*figures, Figure(standing.t, f"{standing.t:z.2f}"), p, standing.outcome]


def compare_report(contests: Sequence[Contest], learners: Sequence[str], plan: Plan) -> Report:
    rows: list[list[Cell]] = [
        [contest.name, learner, contest.figure, *_cells(contest, standing)]
        for contest in contests
        for learner, standing in zip(learners, contest.standings, strict=True)
    ]
    headers = ["data", "learner", "figure", "mean", "std", "t", "p", "result"]
    blocks: list[Block] = [
        Table(headers, rows, f"{plan.describe()} cross-validation, seed {plan.seed}")
    ]
    records = [
        (learner, Counter(contest.standings[i].outcome for contest in contests))
        for i, learner in enumerate(learners)
    ][1:]
    blocks += [
        f"The positive class of {contest.name} is {contest.positive!r}."
        for contest in contests
        if contest.positive is not None
    ]
    if records:
        tally: list[list[Cell]] = [[name, *(n[kind] for kind in OUTCOMES)] for name, n in records]
        blocks += [
            Table(["learner", *OUTCOMES.values()], tally, f"Against {learners[0]}"),
            f"A win or a loss has p <= {SIGNIFICANCE} in the corrected resampled t-test.",
        ]

    def described(contest: Contest) -> dict[str, Any]:
        standings = [
            {"learner": learner, "status": each.reason or "ok", "outcome": each.outcome or None}
            | {"mean": each.mean, "std": each.std, "t": each.t, "p": each.p}
            for learner, each in zip(learners, contest.standings, strict=True)
        ]
        about = {"figure": contest.figure, "positive": contest.positive, "repeats": contest.repeats}
        return {"name": contest.name, **about, "learners": standings}

    summary = [
        {"learner": name, **{plural: n[kind] for kind, plural in OUTCOMES.items()}}
        for name, n in records
    ]
    how = {"folds": plan.folds, "repeats": plan.repeats, "seed": plan.seed}

    def pictures() -> Pictures:
        from mlcli.report.pictures.comparison import draw_comparison

        yield draw_comparison(contests, learners, plan)

    json = {"datasets": list(map(described, contests)), "summary": summary, **how}
    return Report(blocks, json, pictures=pictures)
