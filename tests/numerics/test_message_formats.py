"""A portable message is the same on every machine."""

import hashlib
import json
import math
import subprocess
import sys
from collections import Counter
from pathlib import Path

import mpmath
import numpy as np
import pytest
import scipy.special  # noqa: F401  (only what is already imported gets nudged)

from bayeslab._numerics import gaussian_chances, messages
from bayeslab.coding import Codes, decode, encode, gaussian_bits
from bayeslab_tools.sheets.nudging import another_machine
from support.rounding_of_release import ROUNDS_AS_THE_SENDER

CODES = Codes(domain=(0, 3), prior_sd=0.5, noise_sd=0.1, label_step=0.01, portable=True)
RELEASED = json.loads((Path(__file__).parents[1] / "stored/0.1/messages.json").read_bytes())[0]


def sample(m):
    """Made by whole-number arithmetic, so that no generator's stream is relied on."""
    k = np.arange(m)
    return k * 37 % 300 / 100, (k * k * 7 % 61 - 30) / 100


@pytest.fixture
def forget():
    def clear():
        for cached in (
            messages._question,
            gaussian_chances.log2_chance,
            gaussian_chances._tail_over_height,
        ):
            cached.cache_clear()

    yield clear
    clear()


def test_the_bits_of_a_message_never_change():
    """Stored messages need every branch of the arithmetic to stay as it is, to the last bit."""
    (x, y), digest = sample(40), hashlib.sha256()
    for noise_sd, label_step in [(0.1, 0.01), (0.003, 0.01), (2, 0.01), (0.1, 1e-6)]:
        codes = Codes(**vars(CODES) | {"noise_sd": noise_sd, "label_step": label_step})
        digest.update(encode(x, y, 4, codes).encode())
    assert digest.hexdigest()[:16] == "e742998af231d2d5"


@pytest.mark.parametrize("trial", range(1, 5))
def test_another_machine_writes_and_reads_the_same_message(forget, trial):
    x, y = sample(50)
    message = encode(x, y, 3, CODES)
    forget()
    with another_machine(trial):
        assert encode(x, y, 3, CODES) == message
        assert np.array_equal(decode(message, x, CODES), y)


def read(message, x, codes):
    """The labels, or None if the message is refused."""
    try:
        return decode(message, x, codes).tolist()
    except ValueError as error:
        assert "other codes" in str(error)
        return None


@pytest.fixture(params=["by the release", "here"])
def sent(request):
    """One message in the first format. Only a machine that rounds as its sender must read it."""
    x, y, codes = RELEASED["x"], RELEASED["y"], Codes(**RELEASED["codes"])
    is_local = request.param == "here"
    message = encode(x, y, RELEASED["degree"], codes) if is_local else RELEASED["message"]
    labels = read(message, x, codes)
    assert labels == y or (labels is None and not is_local and not ROUNDS_AS_THE_SENDER)
    return message, x, codes, labels


def outcome(message, x, y, degree, codes):
    """The first format has no check digits, so other labels may have this very message."""
    labels = read(message, x, codes)
    if labels is None or labels == list(y):
        return "right" if labels else "refused"
    return "a twin" if message.startswith(encode(x, labels, degree, codes)) else "let through"


def assert_refused_unless_twins(outcomes, most_twins):
    assert outcomes["refused"] and outcomes["a twin"] <= most_twins * outcomes.total()
    assert outcomes["let through"] <= 2  # a weight that is within 0.001 of a tie is not checked


def test_another_machine_refuses_a_message_that_it_cannot_read_unless_it_has_a_twin(forget, sent):
    """About one time in five it has. Which times rests on rounding, hence the room."""
    message, x, codes, _ = sent
    outcomes = Counter()
    for trial in range(1, 31):
        forget()
        with another_machine(trial):
            outcomes[outcome(message, x, RELEASED["y"], RELEASED["degree"], codes)] += 1
    assert_refused_unless_twins(outcomes, most_twins=0.5)


def test_a_message_in_the_first_format_may_be_followed_by_other_bits(sent):
    message, x, codes, labels = sent
    for following in ("0" * 200, "1" * 200, "10"):
        assert labels is None or read(message + following, x, codes) == labels


def test_a_message_read_in_the_other_format_is_refused_unless_it_has_a_twin():
    """About one in twelve has."""
    first_format = Codes(**vars(CODES) | {"portable": False})
    outcomes = Counter(
        outcome(encode(x, y, degree, CODES), x, y, degree, first_format)
        for x, y in map(sample, range(30, 90))
        for degree in (3, 4, 5)
    )
    assert_refused_unless_twins(outcomes, most_twins=1 / 6)


def test_too_few_inputs_are_noticed():
    x, y = sample(30)
    codes = Codes(**vars(CODES) | {"weight_step": 0.05})
    with pytest.raises(ValueError, match="other codes or inputs"):
        decode(encode(x, y, 3, codes), x[:-1], codes)


def test_a_portable_message_needs_no_scipy():
    script = f"""
import sys; sys.modules["scipy"] = None
from bayeslab.coding import *
print(decode(encode([1], [0.25], 1, {CODES}), [1], {CODES}))"""
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert result.stdout == "[0.25]\n"


def test_exp2_and_log2_against_mpmath():
    for value in np.random.default_rng(0).uniform(-3, 3, 300) ** 5:
        power = mpmath.power(2, value)
        assert gaussian_chances.exp2(value) == pytest.approx(float(power), rel=1e-15, abs=0)
        assert gaussian_chances.log2(float(power)) == pytest.approx(value, rel=1e-15, abs=5e-16)


def test_chances_of_any_range_against_mpmath():
    rng = np.random.default_rng(0)
    for _ in range(500):
        low = rng.normal() * 10 ** rng.uniform(-2, 2)
        high = math.inf if rng.random() < 0.2 else low + 10 ** rng.uniform(-6, 1)
        with mpmath.workdps(50):
            near, far = max(low, -high), max(high, -low)
            exact = float(mpmath.log(mpmath.ncdf(-near) - mpmath.ncdf(-far), 2))
        assert gaussian_chances.log2_chance(low, high, 1) == pytest.approx(exact, 1e-13, 1e-10)


@pytest.mark.parametrize("shape", [(), (0,), (2, 3)])
def test_bits_come_in_the_shape_of_the_values(shape):
    bits = gaussian_bits(np.zeros(shape), 1, 2)
    assert np.shape(bits) == shape and bits == pytest.approx(-math.log2(math.erf(0.5**0.5)))
