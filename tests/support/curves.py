"""The model of lessons 10 and 11 as a joint Gaussian of the labels, written without the helper."""

from dataclasses import dataclass

import numpy as np
from pytest import approx
from scipy import special, stats

GRID = np.linspace(0, 3, 301)
DEGREES = np.arange(1, 31)


def basis(x, degree):
    return special.eval_legendre(np.arange(degree + 1), np.asarray(x)[:, None] / 1.5 - 1)


def assert_at(found, x, y, tolerance=1e-4):
    assert found.x == approx(np.broadcast_to(x, np.shape(y))), found.label
    margin = tolerance * np.abs(y).max(initial=0)
    assert found.y == approx(np.asarray(y), rel=tolerance, abs=margin), found.label


def assert_all(lesson, *sayings):
    unsaid = [words for words in sayings if not lesson.says(words)]
    assert not unsaid, unsaid


@dataclass
class Model:
    prior_sd: float = 0.3
    noise_sd: float = 0.1

    @classmethod
    def of(cls, lesson):
        return cls(lesson.names.prior_sd, lesson.names.noise_sd)

    def of_labels(self, x, degree):
        """Their covariance."""
        rows = self.prior_sd * basis(x, degree)
        return rows @ rows.T + self.noise_sd**2 * np.eye(len(x))

    def evidence(self, x, y, degree):
        root = np.linalg.cholesky(self.of_labels(x, degree))
        return stats.norm.logpdf(np.linalg.solve(root, y)).sum() - np.log(np.diag(root)).sum()

    def evidences(self, x, y):
        return np.array([self.evidence(x, y, degree) for degree in DEGREES])

    def given(self, rows, x, y):
        """The mean and covariance of rows @ w, given the labels."""
        degree = rows.shape[1] - 1
        cross = self.prior_sd**2 * rows @ basis(x, degree).T
        gain = np.linalg.solve(self.of_labels(x, degree), cross.T).T
        return gain @ y, self.prior_sd**2 * rows @ rows.T - gain @ cross.T

    def left_out_errors(self, x, y):
        """For each degree, from each label's mean given all the others."""
        precisions = (np.linalg.inv(self.of_labels(x, degree)) for degree in DEGREES)
        return np.array([np.mean((each @ y / np.diag(each)) ** 2) for each in precisions])

    def bits(self, x, y, degree, codes):
        def cost(steps, sd):
            near, far = (special.log_ndtr((half - abs(steps)) / sd) for half in (0.5, -0.5))
            return -np.sum(near + np.log1p(-np.exp(far - near))) / np.log(2)

        weights = np.round(self.given(np.eye(degree + 1), x, y)[0] / codes.weight_step)
        predicted = basis(x, degree) @ weights * codes.weight_step
        residuals = np.round(y / codes.label_step) - np.round(predicted / codes.label_step)
        hypothesis = 5 + cost(weights, self.prior_sd / codes.weight_step)
        return hypothesis + cost(residuals, self.noise_sd / codes.label_step)
