"""The message is real: it decodes exactly, and is as long as the probabilities say."""

import dataclasses
import itertools
import json
import math
import subprocess
import sys
from fractions import Fraction

import mpmath
import numpy as np
import pytest
from scipy import special

from bayeslab import coding
from bayeslab._numerics.arithmetic_coder import Decoder, Encoder, Odds
from bayeslab.coding import Codes, decode, encode, round_labels, two_part_length

CODES = Codes(domain=(0, 3), prior_sd=0.5, noise_sd=0.1, label_step=0.01, weight_step=0.05)
pytestmark = pytest.mark.filterwarnings("error")


def sample(m, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.uniform(0, 3, m)
    return x, np.round(np.sin(2 * x) + rng.normal(0, 0.1, m), 2)


def exact_bits(steps, sd, step):
    with mpmath.workdps(50):
        low, high = ((abs(int(steps)) + mpmath.mpf(half)) * step / sd for half in (-0.5, 0.5))
        return float(-mpmath.log(mpmath.ncdf(-low) - mpmath.ncdf(-high), 2))


def exact_lengths(x, y, degree, codes):
    """Both parts from their definition, with none of the package's code."""
    design = special.eval_legendre(np.arange(degree + 1), x[:, None] / 1.5 - 1)
    prior_rows = np.eye(degree + 1) * codes.noise_sd / codes.prior_sd
    mean = np.linalg.lstsq(np.vstack([design, prior_rows]), np.pad(y, (0, degree + 1)))[0]
    weights = np.rint(mean / codes.weight_step)
    predicted = np.rint(design @ (weights * codes.weight_step) * (1 / codes.label_step))
    residuals = np.rint(y / codes.label_step) - predicted
    return (
        5 + sum(exact_bits(k, codes.prior_sd, codes.weight_step) for k in weights),
        sum(exact_bits(k, codes.noise_sd, codes.label_step) for k in residuals),
    )


@pytest.mark.parametrize("seed", range(96))
def test_labels_arrive_exactly_in_a_message_of_the_promised_length(seed):
    rng = np.random.default_rng(seed)
    codes = Codes(
        domain=(0, 3),
        prior_sd=10 ** rng.uniform(-1, 2),
        noise_sd=10 ** rng.uniform(-1.5, 0.5),
        label_step=rng.choice([2, 0.25, 0.1, 0.01, 1 / 3, 1e-3, 1e-6]),
        weight_step=10 ** rng.uniform(-7, 0.5),
    )
    degree, (x, y) = seed % 32, sample(rng.choice([0, 1, 2, 10, 30, 120]), seed)
    if seed % 3 == 0:
        y[:2] += rng.choice([-300, -40, 9, 40, 300], len(y[:2])) * codes.noise_sd
    y = round_labels(y, codes.label_step)
    message, lengths = encode(x, y, degree, codes), exact_lengths(x, y, degree, codes)
    assert two_part_length(x, y, degree, codes) == pytest.approx(lengths, abs=1e-4)
    assert 0.999 <= len(message) - sum(lengths) <= 2.001
    for following in ("", "1" * 200):
        assert np.array_equal(decode(message + following, x, codes), y)


@pytest.mark.parametrize("m, outlier", [(10_000, 0), (50, 400), (50, -400)])
def test_many_labels_and_a_residual_thousands_of_sds_out(m, outlier):
    codes, (x, y) = dataclasses.replace(CODES, weight_step=None), sample(m)
    y[0] = outlier
    message = encode(x, y, 6, codes)
    assert 0 <= len(message) - sum(two_part_length(x, y, 6, codes)) <= 2.001
    assert np.array_equal(decode(message, x, codes), y)


def test_a_receiver_in_another_process_needs_only_inputs_and_codes():
    x, y = sample(20)
    script = "from bayeslab.coding import *\n"
    script += f"print(decode(input(), {x.tolist()}, {CODES}).tolist())"
    receiver = subprocess.run(
        [sys.executable, "-c", script], input=encode(x, y, 7, CODES), capture_output=True, text=True
    )
    assert json.loads(receiver.stdout) == y.tolist()


def test_the_format_of_a_message_does_not_drift():
    assert decode("000010110110000100011110100001110100110", [0.5, 1, 2.5], CODES).tolist() == [
        0.31,
        -0.07,
        0.5,
    ]


def test_every_run_of_answers_has_its_own_interval():
    chances = [Fraction(1, 2), Fraction(1, 10), Fraction(999, 1000), Fraction(2, 3)] * 2
    odds = [Odds.from_log2(math.log2(chance / (1 - chance))) for chance in chances]
    messages = []
    for answers in itertools.product([False, True], repeat=len(odds)):
        encoder = Encoder()
        for answer, each in zip(answers, odds):
            encoder.write(answer, each)
        messages.append(encoder.finish())
        chance = math.prod(p if answer else 1 - p for p, answer in zip(chances, answers))
        assert 2 <= chance * 2 ** len(messages[-1]) <= 4
        assert tuple(map(Decoder(messages[-1]).read, odds)) == answers
    messages.sort()
    assert not any(later.startswith(first) for first, later in itertools.pairwise(messages))


@pytest.mark.parametrize("step", [1e-11, 1e-4, 0.009, 0.011, 1, 50])
def test_bits_are_right_for_any_step_and_distance(step):
    steps = np.rint(np.array([0, 0.1, -1, 3, -9, 40, 3000]) / step)
    expected = [exact_bits(k, 1, step) for k in steps]
    assert coding.gaussian_bits(steps * step, 1, step) == pytest.approx(expected, 1e-10, 1e-9)


def test_the_chances_of_all_steps_sum_to_one():
    assert (2 ** -coding.gaussian_bits(np.arange(-99, 100) / 10, 0.7, 0.1)).sum() == pytest.approx(
        1
    )


def test_rounded_labels_are_the_decimals_that_a_person_would_type():
    y = np.random.default_rng(0).normal(0, 50, 1000)
    for places in (-1, 0, 1, 2, 5):
        assert np.array_equal(round_labels(y, float(f"1e{-places}")), np.round(y, places))


@pytest.mark.parametrize("m", [30, 3000])
def test_the_default_weight_step_is_within_a_bit_a_weight_of_the_best(m):
    def total(step):
        codes = dataclasses.replace(CODES, weight_step=step)
        return np.mean([sum(two_part_length(*sample(m, seed), 7, codes)) for seed in range(5)])

    assert total(None) < min(map(total, np.geomspace(0.001, 1, 16))) + 8 / 2


@pytest.mark.parametrize(
    "call, cause",
    [
        (lambda: encode([1], [0.123], 0, CODES), "multiples of label_step"),
        (lambda: encode([1], [np.nan], 0, CODES), "y contains NaN"),
        (lambda: encode([1, 2], [1], 0, CODES), "mismatched lengths"),
        (lambda: encode([1], [1], 32, CODES), "degrees 0 to 31"),
        (lambda: encode([1], [1], 1.5, CODES), "whole number"),
        (lambda: encode([1], [1e6], 0, CODES), "over the limit"),
        (lambda: two_part_length([1], [1e20], 0, CODES), "too fine for y"),
        (lambda: decode("012", [1], CODES), "0 and 1"),
        (lambda: decode("", [1], CODES), "ends too soon"),
        (lambda: decode(encode(*sample(9), 2, CODES)[:-20], sample(9)[0], CODES), "cut short"),
        (lambda: dataclasses.replace(CODES, noise_sd=0), "noise_sd must be positive"),
        (lambda: dataclasses.replace(CODES, weight_step=-1), "weight_step must be positive"),
        (lambda: dataclasses.replace(CODES, prior_sd=1e-200), "prior_sd must lie in"),
        (lambda: dataclasses.replace(CODES, domain=(3, 0)), "low < high"),
    ],
)
def test_bad_input_is_named(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()


def test_random_bits_give_labels_or_a_plain_error():
    rng = np.random.default_rng(0)
    for length in rng.integers(1, 300, 100):
        message = "".join(rng.choice(["0", "1"], length, p=rng.dirichlet([1, 1])))
        try:
            assert np.isfinite(decode(message, [0, 1, 2], CODES)).all()
        except ValueError as error:
            assert "other codes" in str(error)
