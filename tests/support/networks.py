"""Lesson 12's networks and their linear model, written without the helper."""

import numpy as np
from scipy import stats

from bayeslab import Picture

ON_INPUTS = {"across": "input", "up": "label"}


def curve(w, x):
    u, b, v = np.split(w[:-1], 3)
    return np.tanh(np.outer(x, u) + b) @ v + w[-1]


def energy(w, x, y, alpha, beta):
    return beta / 2 * np.sum((curve(w, x) - y) ** 2) + alpha / 2 * w @ w


def surface(w, x):
    return np.tanh(x @ w[:12].reshape(2, 6) + w[12:18]) @ w[18:24] + w[24]


def jacobian(function, w, x):
    """By complex steps, which are exact to rounding error."""
    return np.transpose([function(w + 1e-30j * h, x).imag / 1e-30 for h in np.eye(len(w))])


def linearised(w, x, y, alpha, beta, new_x):
    """The linear model's sd at `new_x` and its log evidence, from the labels' covariance."""
    g, new = jacobian(curve, w, x), jacobian(curve, w, new_x)
    labels, cross = g @ g.T / alpha + np.eye(len(x)) / beta, new @ g.T / alpha
    variance = (new**2).sum(axis=1) / alpha - (np.linalg.solve(labels, cross.T).T * cross).sum(
        axis=1
    )
    of_labels = stats.multivariate_normal(
        cov=stats.Covariance.from_cholesky(np.linalg.cholesky(labels))
    )
    return np.sqrt(variance), of_labels.logpdf(y - curve(w, x) + g @ w)


def assert_all(lesson, *sayings):
    assert [words for words in sayings if not lesson.says(words)] == []


def assert_shows_the_examples(lesson, picture):
    n = lesson.names
    for panel in (each for each in picture.panels if "label" in each.y.label):
        for name, place in [("examples", (n.x, n.y)), ("true function", (n.xs, n.truth(n.xs)))]:
            found = lesson.plotted(Picture(panel), name, **ON_INPUTS)
            assert np.allclose([found.x, found.y], place)
