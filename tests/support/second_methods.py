"""Lesson 13's calculations, done in other ways."""

import numpy as np
from scipy import linalg, optimize, special, stats

from bayeslab import datasets

INCOME, FOOD = datasets.engel().values()


class Process:
    """A model as a Gaussian process, which never forms the weights."""

    def __init__(self, model, x=INCOME, y=FOOD, alpha_by=1, beta_by=1):
        self.model, self.x, self.y = model, x, y
        self.alpha, self.beta = model.prior_precision * alpha_by, model.noise_precision * beta_by
        self.factor = linalg.cho_factor(self.kernel(x, x) + np.diag(self.s(x) ** 2 / self.beta))
        self.pull = linalg.cho_solve(self.factor, u := stats.zscore(y))
        log_det = 2 * np.log(np.diag(self.factor[0])).sum()
        self.log_evidence = -(u @ self.pull + log_det + len(x) * np.log(2 * np.pi)) / 2

    def s(self, at):
        return 1 + (self.model.growth - 1) * (at - self.x.min()) / np.ptp(self.x)

    def design(self, at):
        stretched = 2 * (at[:, None] - self.x.min()) / np.ptp(self.x) - 1
        return special.eval_legendre(np.arange(self.model.degree + 1), stretched)

    def kernel(self, a, b):
        return self.design(a) @ self.design(b).T / self.alpha

    def noise(self, at):
        return self.y.std() * self.s(at) / self.beta**0.5

    def mean(self, at):
        return self.y.mean() + self.y.std() * self.kernel(at, self.x) @ self.pull

    def covariance(self, at):
        cross = self.kernel(at, self.x)
        return self.y.var() * (self.kernel(at, at) - cross @ linalg.cho_solve(self.factor, cross.T))

    def band(self, at):
        reach = 1.96 * np.sqrt(np.diag(self.covariance(at)) + self.noise(at) ** 2)
        return np.array([self.mean(at) - reach, self.mean(at) + reach])

    def least_squares(self, rows=slice(None)):
        x, y = self.x[rows], self.y[rows]
        return np.polynomial.Polynomial.fit(x, y, self.model.degree, w=1 / self.s(x))

    def coefficients(self):
        """Those of the polynomial through the curve's values at a few inputs."""
        at = np.linspace(self.x.min(), self.x.max(), self.model.degree + 1)
        inverse = np.linalg.inv(np.vander(at, increasing=True))
        return inverse @ self.mean(at), np.diag(inverse @ self.covariance(at) @ inverse.T) ** 0.5

    def in_words(self):
        low, high = self.noise(np.sort(self.x)[[0, -1]])
        return f"Degree {self.model.degree}: noise sd {low:.3g}" + f" growing to {high:.3g}" * (
            self.model.growth > 1
        )

    def bits(self):
        """The shortest message over many steps, when the rounding errors are of average size."""
        s, m = self.s(self.x), len(self.x)
        design, steps = self.design(self.x), np.geomspace(1e-4, 10, 500)[:, None]
        w = design.T @ self.pull / self.alpha
        misses = (stats.zscore(self.y) - design @ w) / s
        nats = -stats.norm.logpdf(misses, scale=self.beta**-0.5).sum() - m * np.log(1e-7)
        nats += self.beta / 2 * steps[:, 0] ** 2 / 12 * ((design / s[:, None]) ** 2).sum()
        nats -= (stats.norm.logpdf(w, scale=self.alpha**-0.5) + np.log(steps)).sum(axis=1)
        return nats.min() / np.log(2)

    def held_out_misses(self, folds=5, seed=0):
        fold = np.argsort(np.random.default_rng(seed).permutation(len(self.x))) % folds
        fits = np.array([self.least_squares(fold != k)(self.x) for k in range(folds)])
        return (fits[fold, np.arange(len(fold))] - self.y) / self.s(self.x)


def posterior_of(processes):
    return special.softmax([each.log_evidence for each in processes])


def three_scores(models, *data, **dealing):
    processes = [Process(model, *data) for model in models]
    errors = np.array([np.linalg.norm(each.held_out_misses(**dealing)) for each in processes])
    bits = np.array([each.bits() for each in processes])
    return posterior_of(processes), bits - bits.min(), 100 * (errors / errors.min() - 1)


def logistic(x, y, new_x):
    def score(w, at):
        return w[0] + w[1] * (at - x.mean()) / x.std()

    def cost(w):
        return -special.log_expit((2 * y - 1) * score(w, x)).sum() + w @ w / 200

    return special.expit(score(optimize.minimize(cost, [0, 0], tol=1e-9).x, new_x))


def held_out_mistakes(x, y, folds=5, seed=0):
    """A function from a threshold to the counts of misses and false alarms."""
    order = np.random.default_rng(seed).permutation(len(x))
    dealt, chances = [*order[~y[order]], *order[y[order]]], np.empty(len(x))
    for rows in (dealt[k::folds] for k in range(folds)):
        chances[rows] = logistic(np.delete(x, rows), np.delete(y, rows), x[rows])
    return lambda cut: np.array([(chances[y] <= cut).sum(), (chances[~y] > cut).sum()])
