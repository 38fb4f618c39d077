"""The long runs of the lesson on networks, and what they do when training does not settle."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np

from bayeslab import sampling
from bayeslab._numerics.validate import Floats, positive, whole

Fit = Callable[[Floats, float, float], Floats]  # from a start, α and β to the trained weights
_PRECISIONS = (0.001, 0.003, 0.01, 0.03, 0.1, 0.2, 0.3, 0.5, 1, 2, 3, 5, 10, 20, 50)
_LARGEST_PRECISION = 1e4


def check_givens(
    truth: Callable[[Floats], Floats],
    m: int,
    noise_sd: float,
    gap: float,
    units: int,
    alpha: float,
    fn_cost: float,
    hmc_draws: int,
) -> None:
    whole("m", m, least=4, most=100)
    whole("units", units, least=1, most=30)
    whole("hmc_draws", hmc_draws, least=50, most=10_000)
    for name, value, low, high in [
        ("noise_sd", noise_sd, 0.02, 3),
        ("alpha", alpha, 0.001, 1000),
        ("fn_cost", fn_cost, 0.01, 1000),
    ]:
        if not low <= positive(name, value) <= high:
            raise ValueError(f"{name} must be from {low} to {high}, but it is {value:g}")
    if not 0 <= gap <= 2:
        raise ValueError(f"gap must be from 0 to 2, but it is {gap:g}")
    labels = truth(inputs := np.linspace(-4, 4, 161))
    if np.shape(labels) != inputs.shape or not np.all(abs(labels) <= 20):
        raise ValueError("truth must give a number from -20 to 20 for each input: rescale it")


def from_each_start(fit: Fit, starts: Floats, alpha: float, beta: float) -> list[Floats]:
    """With little noise and a weak prior, training may not settle. Those starts are left out."""
    settled = []
    for start in starts:
        with suppress(ValueError):
            settled.append(fit(start, alpha, beta))
    if len(settled) < len(starts):
        print(f"At α = {alpha:.3g}, only {len(settled)} of {len(starts)} starts settled.")
    return settled


def at_each_alpha(fit: Fit, starts: Floats, alpha: float, beta: float) -> dict[float, list[Floats]]:
    """The fits from all the starts, at `alpha` and at a range of other prior precisions."""
    fits = {a: from_each_start(fit, starts, a, beta) for a in sorted({*_PRECISIONS, alpha})}
    if not fits[alpha]:
        raise ValueError("alpha is too small for training to settle: raise it, or raise noise_sd")
    return {a: settled for a, settled in fits.items() if settled}


def take_turns(
    update: Callable[[Floats, float, float], tuple[float, float]],
    fit: Fit,
    best: dict[float, Floats],
    beta: float,
    *,
    rounds: int,
) -> tuple[Floats, tuple[float, float]]:
    """Update α and β, retrain, and repeat. It starts from the fit in `best` with α nearest 1."""
    alpha = min(best, key=lambda a: abs(np.log(a)))
    w = best[alpha]
    for _ in range(rounds):
        new_alpha, new_beta = np.minimum(update(w, alpha, beta), _LARGEST_PRECISION).tolist()
        try:
            w, alpha, beta = fit(w, new_alpha, new_beta), new_alpha, new_beta
        except ValueError:
            print("Training did not settle, so this section does not apply to these givens.")
            print("Later sections use the last values at which it did settle.")
            break
    if max(alpha, beta) == _LARGEST_PRECISION:
        print("A precision kept growing, so we capped it: the data look all noise, or noise-free.")
    return w, (alpha, beta)


def run_chains(
    energy: sampling.Energy,
    starts: Floats,
    *,
    step_size: float,
    steps: int,
    draws: int,
    rng: np.random.Generator,
) -> Floats:
    """`sampling.hamiltonian` in five blocks, to show progress. The first block is dropped."""
    blocks = [np.array([starts])]
    for done in range(20, 101, 20):
        blocks.append(
            sampling.hamiltonian(
                energy, blocks[-1][-1], step_size=step_size, steps=steps, draws=draws // 5, rng=rng
            )
        )
        print(f"{done}%", end=" ", flush=True)
    print()
    return np.concatenate(blocks[2:])
