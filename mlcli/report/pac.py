"""A PAC bound, worked out, and how it fared in simulation."""

from typing import TYPE_CHECKING, Any

from mlcli.report.document import Block, Cell, Pictures, Report, Table, Verbatim, percent
from mlcli.theory.classes import Finite
from mlcli.theory.pac import Bound

if TYPE_CHECKING:
    from mlcli.theory.simulation import Simulation

FORMULAS = {
    "examples": ("N", "({parts} / {epsilon}) ln({ways} / {delta})"),
    "epsilon": ("epsilon", "({parts} / {examples}) ln({ways} / {delta})"),
    "delta": ("delta", "{ways} exp(-{examples} * {epsilon}{over_parts})"),
}


def _working(bound: Bound) -> list[str]:
    if isinstance(bound.hypotheses, Finite):
        parts, ways, ways_symbol = 1, bound.hypotheses.size, "|H|"
    else:
        parts = 2 * bound.hypotheses.dimensions
        ways = ways_symbol = str(parts)
    unknown, formula = FORMULAS[bound.solved]
    shared = {"parts": parts, "over_parts": f" / {parts}" * (parts > 1)}
    symbols = formula.format(
        ways=ways_symbol, epsilon="epsilon", delta="delta", examples="N", **shared
    )
    numbers = formula.format(
        ways=ways,
        epsilon=f"{bound.epsilon:g}",
        delta=f"{bound.delta:g}",
        examples=bound.examples,
        **shared,
    )
    indent = " " * len(unknown)
    exact = f"{bound.exact:.2f}" if bound.solved == "examples" else f"{bound.exact:.6g}"
    return [f"{unknown} >= {symbols}", f"{indent}  = {numbers}", f"{indent}  = {exact}"]


def _meaning(bound: Bound) -> str:
    if bound.solved != "examples" and bound.exact >= 1:
        return f"With only {bound.examples} examples, the bound promises nothing."
    learnt = "any consistent hypothesis" if isinstance(bound.hypotheses, Finite) else "S"
    return (
        f"With {bound.examples} examples, the chance that {learnt} has a true error above "
        f"{bound.epsilon:.6g} is at most {bound.delta:.6g}."
    )


def pac_report(bound: Bound, simulation: "Simulation | None" = None) -> Report:
    figures: dict[str, Any] = {
        "epsilon": bound.epsilon,
        "delta": bound.delta,
        "examples": bound.examples,
    }
    blocks: list[Block] = [
        Verbatim(_working(bound), f"PAC bound for {bound.hypotheses.name}"),
        _meaning(bound),
    ]
    json = {"hypothesis": bound.hypotheses.name, "solved": bound.solved, **figures}
    if simulation:
        errors = simulation.errors
        outcome = {
            "trials": len(errors),
            "failures": simulation.failures,
            "failure_rate": simulation.failures / len(errors),
            "mean_error": float(errors.mean()),
            "worst_error": float(errors.max()),
        }
        rows: list[list[Cell]] = [
            [f"true error above {bound.epsilon:.6g}", simulation.failures],
            ["as a share", percent(outcome["failure_rate"])],
            ["the bound allows", percent(bound.delta)],
            ["mean true error", outcome["mean_error"]],
            ["worst true error", outcome["worst_error"]],
        ]
        title = f"S fitted to {len(errors)} samples of {bound.examples} uniform points"
        blocks.append(Table(["figure", "value"], rows, title))
        json["simulation"] = {**outcome, "errors": errors}
        figures |= outcome

    def pictures() -> Pictures:
        from mlcli.report.pictures.pac import draw_pac

        yield draw_pac(bound, simulation)

    return Report(blocks, json, Table(list(figures), [list(figures.values())]), pictures)
