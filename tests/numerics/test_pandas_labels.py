"""Two pandas objects are never paired by position when their labels say otherwise."""

import numpy as np
import pandas as pd
import pytest

from bayeslab import bayes, coding, fit_polynomial, linear, logistic, network, robust

PRIOR = pd.Series({"ill": 0.008, "well": 0.992})
PRECISIONS = {"prior_precision": 1, "noise_precision": 1}
CODES = coding.Codes(domain=(0, 9), prior_sd=1, noise_sd=1, label_step=1)


@pytest.mark.parametrize("labels", [["well", "ill"], ["well", "sick"]])
def test_hypotheses_in_another_order_are_refused(labels):
    likelihood = pd.Series([0.03, 0.98], labels)
    for given in (likelihood, pd.DataFrame([likelihood] * 3)):
        with pytest.raises(ValueError, match="prior and likelihood do not have the same labels"):
            bayes.posterior(PRIOR, given)


def test_each_advice_gives_the_published_posterior():
    likelihood = pd.Series({"well": 0.03, "ill": 0.98})
    for mended in (likelihood.reindex(PRIOR.index), likelihood[::-1].to_numpy()):
        assert bayes.posterior(PRIOR, mended)[0] == pytest.approx(49 / 235)


@pytest.mark.parametrize(
    "fit",
    [
        lambda x, y: fit_polynomial(x, y, 1),
        robust.laplace_line,
        lambda x, y: robust.student_line(x, y, freedom=4),
        lambda x, y: coding.two_part_length(x, y, 1, CODES),
        lambda x, y: linear.weight_posterior(x.to_frame(), y, **PRECISIONS),
        lambda x, y: linear.log_evidence(x.to_frame(), y, **PRECISIONS),
        lambda x, y: logistic.fit_logistic(x.to_frame(), y, prior_precision=1),
        lambda x, y: network.energy(x, y, **PRECISIONS),
        lambda x, y: network.fit(np.ones(4), x, y, **PRECISIONS),
    ],
)
def test_examples_in_another_order_are_refused(fit):
    x, y = pd.Series([3.0, 1, 2, 5, 4, 0]), pd.Series([0, 1, 0, 1, 1, 0])
    fit(x, y)
    with pytest.raises(ValueError, match="same labels in the same order"):
        fit(x.sort_values(), y)


def test_a_series_may_be_paired_with_its_own_next_value():
    doubling = pd.Series([1.0, 2, 4, 8])
    assert fit_polynomial(doubling[:-1], doubling[1:], 1).coefficients[1] == pytest.approx(2)
