"""Boosting round after round, in runs short enough for a progress bar and for Ctrl-C."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from mlcli.core.arrays import Floats
from mlcli.core.dataset import Dataset
from mlcli.core.limits import check_cells
from mlcli.core.progress import tracked
from mlcli.core.threads import blocks, jobs
from mlcli.learners.boost.binned import Binned
from mlcli.learners.boost.grower_kernel import Grower
from mlcli.learners.boost.outputs import Outputs
from mlcli.learners.boost.trees import Trees
from mlcli.learners.stopping import Watch

_CELLS_PER_RUN = 4_000_000
_LONGEST_RUN = 25

Work = Callable[[int], None]


@dataclass(frozen=True, eq=False)
class Problem:
    """Binned rows, of which the first `training_rows` are learnt from and the rest judge."""

    binned: Binned
    target: Floats
    weights: Floats
    training_rows: int
    start: Floats
    classifies: bool

    @staticmethod
    def of(binned: Binned, parts: Sequence[Dataset], outputs: Outputs, judged: bool) -> "Problem":
        """`binned` holds the `parts`. If `judged`, only the first is learnt from."""
        check_cells(len(binned), 2 * len(outputs), "a score and a probability of each class")
        target = outputs.coded(np.concatenate([part.target for part in parts]))
        weights = np.concatenate([part.weights for part in parts])
        rows = len(parts[0]) if judged else len(weights)
        for some in (weights[:rows], weights[rows:]):
            some /= some.mean() if len(some) else 1
        return Problem(binned, target, weights, rows, outputs.start, outputs.classes > 0)


@dataclass(frozen=True)
class Plan:
    """How to grow each tree, and how to share the work."""

    rate: float
    leaves: int
    ridge: float
    min_leaf: float
    sample: float | None
    features: float
    rows_per_cut: float
    smoothing: float
    charge: float
    seed: int
    rows: int
    block_rows: ClassVar[int] = 8192
    """Sums of floats and random draws go by blocks, so they do not depend on the threads."""
    least_shared: ClassVar[int] = 30_000
    """A step over fewer rows is not worth waking another thread for."""

    @property
    def blocks(self) -> int:
        return -(-self.rows // self.block_rows)

    @property
    def workers(self) -> int:
        return min(jobs(), self.blocks)


@dataclass(frozen=True, eq=False)
class History:
    """The trees of every round, and the squared errors after each; held out only if watched."""

    trees: Trees
    training: Floats
    held_out: Floats


def boost(problem: Problem, plan: Plan, rounds: int, watch: Watch | None = None) -> History:
    """Up to so many rounds. The first few are the same whatever their number."""
    bins, outputs = problem.binned.bins, len(problem.start)
    check_cells(plan.leaves, int(bins.first_slot[-1]), "a histogram for each leaf")
    work = outputs * (problem.binned.cells + plan.leaves * int(bins.first_slot[-1]))
    run_length = min(1 + _CELLS_PER_RUN // (1 + work), _LONGEST_RUN)
    room = Trees.room(run_length * outputs, plan.leaves, bins)
    grown, (training, held_out) = [room.head(0)], np.zeros((2, rounds))
    with _team(plan.workers) as share:
        grower = Grower(problem, plan, room, share)

        def each_round() -> Iterator[int]:
            for run in blocks(rounds, run_length):
                grower.run(training[run], held_out[run])
                grown.append(room.head((run.stop - run.start) * outputs))
                yield from range(run.start, run.stop)

        for done in tracked(each_round(), rounds, "rounds"):
            if watch is not None:
                watch.record(held_out[done])
                if watch.is_exhausted:
                    rounds = done + 1
                    break
    return History(Trees.joined(grown), training[:rounds], held_out[: rounds if watch else 0])


@contextmanager
def _team(workers: int) -> Iterator[Callable[[Work], None] | None]:
    """A function that runs `work(worker)` for all workers at once, on threads that it keeps."""
    if workers == 1:
        yield None
        return
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(workers - 1) as pool:

        def share(work: Work) -> None:
            others = [pool.submit(work, worker) for worker in range(1, workers)]
            work(0)
            for other in others:
                other.result()

        yield share
