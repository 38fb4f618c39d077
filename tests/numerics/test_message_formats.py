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

CODES = Codes(domain=(0, 3), prior_sd=0.5, noise_sd=0.1, label_step=0.01)
STORED = Path(__file__).parents[1] / "stored"
RELEASED = json.loads((STORED / "0.1/messages.json").read_bytes())[0]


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


def first_format(sent):
    return Codes(**sent["codes"], portable=False)


def test_the_earlier_format_is_never_written():
    with pytest.raises(ValueError, match="only reads stored messages"):
        encode(RELEASED["x"], RELEASED["y"], 3, first_format(RELEASED))


def test_a_stored_message_that_is_read_without_the_option_is_told_of_it():
    with pytest.raises(ValueError, match="read it with portable=False"):
        decode(RELEASED["message"], RELEASED["x"], Codes(**RELEASED["codes"]))


def test_another_machine_mostly_refuses_a_stored_message_that_it_cannot_read(forget):
    """That format has no check digits, so other labels may have this very message."""
    outcomes = Counter()
    for trial in range(1, 31):
        forget()
        with another_machine(trial):
            labels = read(RELEASED["message"], RELEASED["x"], first_format(RELEASED))
        outcomes["refused" if labels is None else labels == RELEASED["y"]] += 1
    assert outcomes["refused"] > outcomes[False]


def test_a_stored_message_may_be_followed_by_other_bits():
    for following in ("", "0" * 200, "1" * 200, "10"):
        labels = read(RELEASED["message"] + following, RELEASED["x"], first_format(RELEASED))
        assert labels == RELEASED["y"] or not ROUNDS_AS_THE_SENDER


@pytest.mark.parametrize("sent", json.loads((STORED / "0.2/messages.json").read_bytes()))
def test_a_stored_portable_message_is_read_and_written_as_it_was(sent):
    codes = Codes(**sent["codes"])
    assert decode(sent["message"], sent["x"], codes).tolist() == sent["y"]
    assert encode(sent["x"], sent["y"], sent["degree"], codes) == sent["message"]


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
