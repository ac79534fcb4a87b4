"""The vote as WEKA's IBk counts it."""

# mypy: disable-error-code="valid-type, no-any-return"
import cython

if cython.compiled:
    from cython.cimports.mlcli.learners.knn.vote_kernel import Poll
else:
    from mlcli.learners.knn.vote_kernel import Poll


class SignedPoll(Poll):
    def similarity(self, distance: cython.double) -> cython.double:
        """1 - distance, even where that is zero or negative."""
        return 1 - distance


class RowByRowPoll(SignedPoll):
    """Keeps the sum of all votes in the last column of the totals."""

    def reopen(self, query: cython.Py_ssize_t) -> cython.int:
        """Votes that were added one by one can stand."""
        return 0

    def cast(
        self,
        query: cython.Py_ssize_t,
        labels: cython.int,
        strength: cython.double,
        rows: cython.longlong,
    ) -> cython.void:
        """Add one row's vote at a time, since the rounding decides ties in ROC areas."""
        everything: cython.Py_ssize_t = self.totals.shape[1] - 1
        i: cython.Py_ssize_t
        label: cython.int
        weight: cython.double
        for i in range(labels):
            label = self.gathered_labels[i]
            weight = self.gathered[label]
            while 1 < weight <= rows:
                self.totals[query, label] += strength
                self.totals[query, everything] += strength
                weight -= 1
            self.totals[query, label] += strength * weight
            self.totals[query, everything] += strength * weight
            self.gathered[label], self.is_gathered[label] = 0, 0
