"""The classical analysis of a least-squares fit: standard errors, R squared and F."""

from dataclasses import dataclass, replace

import numpy as np

from mlcli.core.arrays import Floats
from mlcli.core.dataset import Dataset
from mlcli.learners.linear.least_squares import Regression


@dataclass(frozen=True)
class Analysis:
    """`errors` has the standard error of each kept coefficient, and last the intercept's."""

    errors: Floats
    freedom: int
    r_squared: float
    adjusted: float
    f_statistic: float

    @staticmethod
    def of(regression: Regression, data: Dataset) -> "Analysis":
        """For the labelled, unweighted rows that it was fitted to."""
        kept, rows = np.flatnonzero(regression.kept), len(data)
        # Equations that each pick one column give the design matrix.
        picks = np.eye(len(regression.kept))[kept]
        picker = replace(regression.equations, coefficients=picks, intercepts=np.zeros(len(kept)))
        columns = picker.scorer(data).scores(slice(0, rows))
        shifts, scales = picker.in_user_units()
        inverse = np.linalg.pinv(np.vstack([columns, np.ones(rows)]))
        in_units = inverse[:, :-1] * scales[np.arange(len(kept)), kept]
        intercept = inverse[:, -1] + inverse[:, :-1] @ shifts
        residual = ((regression.predict(data) - data.target) ** 2).sum()
        freedom = rows - len(kept) - 1
        with np.errstate(all="ignore"):
            unexplained = residual / ((data.target - data.target.mean()) ** 2).sum()
            variances = (np.column_stack([in_units, intercept]) ** 2).sum(axis=0)
            return Analysis(
                np.sqrt(variances * residual / freedom),
                freedom,
                1 - unexplained,
                1 - unexplained * (rows - 1) / freedom,
                (1 - unexplained) / len(kept) / (unexplained / freedom),
            )
