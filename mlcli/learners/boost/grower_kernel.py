"""Rounds of boosting: a tree for each output, grown by always splitting the leaf that gains most.

Every pass over the rows is a `step`, taken block by block, which several workers can share.
"""

# mypy: disable-error-code="valid-type, no-any-return"
from typing import Any

import cython
import numpy as np

if cython.compiled:
    from cython.cimports.mlcli.learners.boost.histogram_kernel import Leaves
    from cython.cimports.mlcli.learners.boost.loss_kernel import Loss
    from cython.cimports.mlcli.learners.boost.routing_kernel import Router
    from cython.cimports.mlcli.learners.boost.split_kernel import Splitter, hessian_of
else:
    from mlcli.learners.boost.histogram_kernel import Leaves
    from mlcli.learners.boost.loss_kernel import Loss
    from mlcli.learners.boost.routing_kernel import Router
    from mlcli.learners.boost.split_kernel import Splitter, hessian_of

PREDICT = cython.declare(cython.int, 0)
SAMPLE = cython.declare(cython.int, 1)
DIVIDE = cython.declare(cython.int, 2)
UPDATE = cython.declare(cython.int, 3)
LONGEST_STEP = cython.declare(cython.double, 2)
"""In log odds. Newton's step is unbounded where the model is sure and wrong."""


@cython.final
@cython.cclass
class Grower:
    """Writes each run of rounds over the last, in `trees`. `share(work)` runs all the workers."""

    loss: Loss
    router: Router
    leaves: Leaves
    splitter: Splitter
    share: object
    rate: cython.double
    workers: cython.int
    block_rows: cython.Py_ssize_t
    least_shared: cython.Py_ssize_t
    seeds: cython.longlong[::1]
    totals: cython.longlong[::1]
    # The fields of `Trees`.
    first: cython.longlong[::1]
    leaf: cython.int[::1]
    column: cython.int[::1]
    cut: cython.int[::1]
    missing_right: cython.uchar[::1]
    subset: cython.int[:, ::1]
    gain: cython.double[::1]
    right_share: cython.double[::1]
    value: cython.double[::1]
    # What the workers are to do.
    step: cython.int
    tree: cython.Py_ssize_t
    new_leaf: cython.int
    tallied_leaf: cython.int

    def __init__(self, problem: Any, plan: Any, trees: Any, share: Any) -> None:
        self.loss = Loss(problem, plan.sample, plan.blocks)
        self.router = Router(problem.binned, trees)
        self.leaves = Leaves(self.router, problem.binned, plan)
        self.splitter = Splitter(self.loss, self.leaves.histograms, problem.binned, plan)
        self.share, self.workers, self.least_shared = share, plan.workers, plan.least_shared
        self.rate, self.block_rows = plan.rate, plan.block_rows
        self.seeds, self.totals = np.empty(plan.blocks, np.int64), np.empty(plan.leaves, np.int64)
        self.first, self.leaf, self.column = trees.first, trees.leaf, trees.column
        self.cut, self.missing_right = trees.cut, trees.missing_right.view(np.uint8)
        self.subset, self.gain, self.value = trees.subset, trees.gain, trees.value
        self.right_share = trees.right_share
        self._take(PREDICT, len(problem.target))

    def run(self, training: cython.double[::1], held_out: cython.double[::1]) -> None:
        """As many rounds as the arrays have room for; they get the error after each."""
        outputs: cython.int = cython.cast(cython.int, self.loss.scores.shape[0])
        rows: cython.Py_ssize_t = self.loss.scores.shape[1]
        done: cython.Py_ssize_t
        output: cython.int
        with cython.nogil:
            for done in range(training.shape[0]):
                for output in range(outputs):
                    self.tree = done * outputs + output
                    self.loss.turn_to(output)
                    self._grow()
                    self._take(UPDATE, rows)
                self._take(PREDICT, rows * outputs)
                training[done] = self.loss.mean_error(False)
                held_out[done] = self.loss.mean_error(True)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def _grow(self) -> cython.int:
        size: cython.int = 1
        best: cython.int
        leaf: cython.int
        block: cython.Py_ssize_t
        for block in range(self.seeds.shape[0]):
            self.seeds[block] = cython.cast(cython.longlong, self.splitter.uniform() * 2.0**31)
        self.totals[0] = self.leaves.gather(0, self._take(SAMPLE, self.loss.training_rows))
        self.splitter.search(0, self.leaves.count(0))
        while size < self.totals.shape[0]:
            best = 0
            for leaf in range(size):
                if self.splitter.gain[leaf] > self.splitter.gain[best]:
                    best = leaf
            if self.splitter.gain[best] <= 0:
                break
            self._record(best, size)
            size += 1
            if size < self.totals.shape[0]:
                self._divide(best, size - 1)
        self.first[self.tree + 1] = self.first[self.tree] + size - 1
        for leaf in range(size):
            self.value[self.first[self.tree] + self.tree + leaf] = self._newton(self.totals[leaf])
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _record(self, leaf: cython.int, new_leaf: cython.int) -> cython.void:
        """Add the leaf's best split to the tree."""
        split: cython.Py_ssize_t = self.first[self.tree] + new_leaf - 1
        unit: cython.double = self.loss.gradient_unit
        word: cython.Py_ssize_t
        self.leaf[split], self.column[split] = leaf, self.splitter.column[leaf]
        self.cut[split] = self.splitter.cut[leaf]
        self.missing_right[split] = self.splitter.missing_right[leaf]
        self.gain[split] = self.splitter.gain[leaf] * unit * unit / self.loss.hessian_unit
        for word in range(self.subset.shape[1]):
            self.subset[split, word] = self.splitter.subset[leaf, word]
            self.subset[split, word] *= self.router.nominal[self.column[split]]
        self.totals[new_leaf] = self.totals[leaf] - self.splitter.left[leaf]
        self.right_share[split] = hessian_of(self.totals[new_leaf])
        self.right_share[split] /= hessian_of(self.totals[leaf])
        self.totals[leaf] = self.splitter.left[leaf]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def _divide(self, leaf: cython.int, new_leaf: cython.int) -> cython.int:
        """Divide the leaf's rows and search both sides. Only the lighter needs to be tallied."""
        lighter: cython.bint = hessian_of(self.totals[new_leaf]) <= hessian_of(self.totals[leaf])
        self.new_leaf, self.tallied_leaf = new_leaf, new_leaf if lighter else leaf
        self.leaves.gather(new_leaf, self._take(DIVIDE, self.leaves.count(leaf)))
        self.leaves.subtract(leaf, new_leaf, lighter)
        self.splitter.search(leaf, self.leaves.count(leaf))
        self.splitter.search(new_leaf, self.leaves.count(new_leaf))
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _newton(self, total: cython.longlong) -> cython.double:
        """A leaf's value: -G / (H + ridge), times the rate."""
        gradient: cython.double = (total >> 32) * self.loss.gradient_unit
        hessian: cython.double = hessian_of(total) * self.loss.hessian_unit + self.splitter.ridge
        if not hessian:
            return 0
        return max(-LONGEST_STEP, min(LONGEST_STEP, -self.rate * gradient / hessian))

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1)
    def _take(self, step: cython.int, rows: cython.Py_ssize_t) -> cython.int:
        """Take a step over so many rows. Returns how many workers it was worth."""
        self.step = step
        if self.workers == 1 or rows < self.least_shared:
            self._work(0, 1)
            return 1
        with cython.gil:
            self.share(self.work)  # type: ignore[operator]
        return self.workers

    def work(self, worker: cython.int) -> None:
        with cython.nogil:
            self._work(worker, self.workers)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _work(self, worker: cython.int, workers: cython.int) -> cython.void:
        blocks: cython.Py_ssize_t = self.seeds.shape[0]
        block: cython.Py_ssize_t
        start: cython.Py_ssize_t
        end: cython.Py_ssize_t
        for block in range(blocks * worker // workers, blocks * (worker + 1) // workers):
            start = block * self.block_rows
            end = min(start + self.block_rows, self.loss.scores.shape[1])
            if self.step == PREDICT:
                self.loss.refresh(block, start, end)
            elif self.step == SAMPLE:
                seed: cython.ulonglong = cython.cast(cython.ulonglong, self.seeds[block]) << 17
                end = self.loss.draw(start, end, seed, self.leaves.rows, self.leaves.packed)
                self.leaves.start[0, block] = cython.cast(cython.int, start)
                self.leaves.end[0, block] = cython.cast(cython.int, end)
                self.leaves.tally(worker, block, 0)
            elif self.step == DIVIDE:
                split: cython.Py_ssize_t = self.first[self.tree] + self.new_leaf - 1
                self.leaves.divide(worker, block, split, self.new_leaf)
                self.leaves.tally(worker, block, self.tallied_leaf)
            else:
                self.router.add_tree(self.tree, self.loss.scores[self.loss.output], start, end)
