"""Mini-batch gradient descent by Adam (Kingma and Ba, 2015), many epochs to a call.

Weight decay is apart from the gradient (Loshchilov and Hutter, 2019). The network that is judged
and kept is a running average of the weights, with late epochs counting most (Shamir and Zhang,
2013), which takes out the noise of the last few batches.
"""

# mypy: disable-error-code="valid-type, no-any-return"
from typing import Any

import cython
import numpy as np
from cython.cimports.libc.math import sqrt

if cython.compiled:
    from cython.cimports.libc.math import sqrtf
    from cython.cimports.mlcli.core.random_kernel import Random
    from cython.cimports.mlcli.learners.mlp.gradient_kernel import Backpropagation
else:
    from mlcli.core.random_kernel import Random
    from mlcli.learners.mlp.gradient_kernel import Backpropagation

    sqrtf = sqrt

SQUARES_MEMORY = cython.declare(cython.double, 0.99)
# In the average, the weights at time t count in proportion to t^(RECENCY - 1).
RECENCY = cython.declare(cython.double, 2.0)
AVERAGES_PER_EPOCH = cython.declare(cython.int, 8)


@cython.final
@cython.cclass
class Descent:
    """The state of training. All weights are flat arrays, as `Shape.matrices` cuts them."""

    learning: Backpropagation
    judging: Backpropagation
    random: Random
    order: cython.int[::1]
    weights: cython.float[::1]
    gradient: cython.float[::1]
    means: cython.float[::1]
    squares: cython.float[::1]
    average: cython.float[::1]
    best: cython.float[::1]
    training_errors: cython.double[::1]
    held_out_errors: cython.double[::1]
    rate: cython.double
    decay: cython.double
    momentum: cython.double
    # The factors to the power of the steps so far: how much of each running mean is still its 0.
    unfilled_means: cython.double
    unfilled_squares: cython.double
    batches: cython.Py_ssize_t
    batch: cython.Py_ssize_t
    average_every: cython.Py_ssize_t
    averaged: cython.Py_ssize_t
    epoch = cython.declare(cython.Py_ssize_t, visibility="readonly")
    epoch_loss: cython.double
    # The highest mean loss of an epoch, or NaN after an overflow.
    worst_loss = cython.declare(cython.double, visibility="readonly")
    least_error: cython.double

    def __init__(self, run: Any) -> None:
        self.learning, self.judging, self.random = run.learning, run.judging, run.random
        self.weights, self.gradient = run.weights, run.gradient
        self.average, self.best = run.average, run.best
        self.training_errors, self.held_out_errors = run.training_errors, run.held_out_errors
        self.rate, self.decay = run.schedule.rate, run.schedule.decay
        self.momentum, self.batches = run.schedule.momentum, run.batches
        self.means, self.squares = np.zeros((2, len(run.weights)), np.float32)
        self.order = np.array(self.learning.all_rows)
        self.unfilled_means = self.unfilled_squares = 1
        self.epoch = self.batch = self.averaged = 0
        self.average_every = 1 + self.batches // AVERAGES_PER_EPOCH
        self.epoch_loss, self.worst_loss, self.least_error = 0, 0, np.inf

    def advance(self, steps: cython.Py_ssize_t, last_epoch: cython.Py_ssize_t) -> None:
        """Learn from so many more batches, but stop at the end of `last_epoch`."""
        count: cython.longlong = self.order.shape[0]
        start: cython.Py_ssize_t
        end: cython.Py_ssize_t
        with cython.nogil:
            while steps > 0 and self.epoch < last_epoch:
                if self.batch == 0:
                    self._shuffle()
                start = count * self.batch // self.batches
                end = count * (self.batch + 1) // self.batches
                self.epoch_loss += self.learning.differentiate(self.order[start:end])
                self._step()
                steps -= 1
                self.batch += 1
                if (self.batches - self.batch) % self.average_every == 0:
                    self._update_average()
                if self.batch == self.batches:
                    self._end_epoch()

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _shuffle(self) -> cython.void:
        place: cython.int
        other: cython.int
        for place in range(self.order.shape[0] - 1, 0, -1):
            other = self.random.below(place + 1)
            self.order[place], self.order[other] = self.order[other], self.order[place]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _step(self) -> cython.void:
        """Update every weight but those of the sparse inputs that the batch did not have.

        A sparse input's last gradient is too old to be of use, so its weights have no momentum.
        """
        units: cython.Py_ssize_t = self.learning.first.weights.shape[1]
        sparse: cython.Py_ssize_t = self.learning.first.weights.shape[0] * units
        later: cython.Py_ssize_t = sparse + self.learning.sparse_weights.shape[0] * units
        place: cython.Py_ssize_t
        start: cython.Py_ssize_t
        self.unfilled_means *= self.momentum
        self.unfilled_squares *= SQUARES_MEMORY
        self._update(0, sparse, 0, True)
        for place in range(self.learning.touched_count):
            start = sparse + self.learning.touched[place] * units
            self._update(start, units, sparse + place * units, False)
        self._update(later, self.weights.shape[0] - later, later, True)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _update(
        self,
        start: cython.Py_ssize_t,
        count: cython.Py_ssize_t,
        slopes: cython.Py_ssize_t,
        has_momentum: cython.bint,
    ) -> cython.void:
        """Move each weight by its gradient's running mean over the root of its mean square.

        The `count` weights from `start` have their gradient and its mean from `slopes`.
        """
        filled: cython.double = 1 - self.unfilled_means if has_momentum else 1
        size: cython.float = self.rate * sqrt(1 - self.unfilled_squares) / filled
        shrink: cython.float = 1 / (1 + self.rate * self.decay)
        memory: cython.float = self.momentum if has_momentum else 0
        to_mean: cython.float = 1 - memory
        to_square: cython.float = 1 - SQUARES_MEMORY
        # These two keep what a dead unit has from dwindling into denormal numbers, which are slow.
        trickle: cython.float = 1e-20
        floor: cython.float = 1e-14
        at: cython.Py_ssize_t
        for at in range(start, start + count):
            packed: cython.Py_ssize_t = slopes + at - start
            slope: cython.float = self.gradient[packed]
            mean: cython.float = memory * self.means[packed] + to_mean * (slope + trickle)
            square: cython.float = self.squares[at]
            square += to_square * (slope * slope + floor - square)
            self.means[packed], self.squares[at] = mean, square
            self.weights[at] = shrink * self.weights[at] - size * mean / sqrtf(square)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _update_average(self) -> cython.void:
        share: cython.float = RECENCY / (RECENCY + self.averaged)
        at: cython.Py_ssize_t
        for at in range(self.weights.shape[0]):
            self.average[at] += share * (self.weights[at] - self.average[at])
        self.averaged += 1

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _end_epoch(self) -> cython.void:
        """Record the errors, and keep the average if it is the best so far."""
        at: cython.Py_ssize_t
        self.training_errors[self.epoch] = self.learning.squares / self.order.shape[0]
        loss: cython.double = self.epoch_loss / self.order.shape[0]
        if loss > self.worst_loss or loss != loss:
            self.worst_loss = loss
        if self.judging is not None:
            self.judging.squares = 0
            self.judging.mean_loss()
            error: cython.double = self.judging.squares / self.judging.all_rows.shape[0]
            self.held_out_errors[self.epoch] = error
            if error < self.least_error:
                self.least_error = error
                for at in range(self.weights.shape[0]):
                    self.best[at] = self.average[at]
        self.epoch += 1
        self.batch, self.epoch_loss, self.learning.squares = 0, 0, 0
