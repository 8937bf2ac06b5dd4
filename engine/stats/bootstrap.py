"""Statistics of a sample, and their bootstrap intervals. Samples are shaped (..., columns, rows)."""

from collections.abc import Callable
from statistics import NormalDist

import numpy as np

from engine.task import Floats

Interval = tuple[float, float]
INTERVAL_NAMES = {"normal": "Normal", "basic": "Basic", "percentile": "Percentile", "bca": "BCa"}
_MAX_JACKKNIFED = 1000
_JACKKNIFE_GROUPS = 200
_NORMAL = NormalDist()


def _correlation(samples: Floats) -> Floats:
    """NaN where a column is constant."""
    centred = samples - samples.mean(axis=-1, keepdims=True)
    scale = np.sqrt(np.square(centred).sum(axis=-1)).prod(axis=-1)
    is_defined = np.ptp(samples, axis=-1).min(axis=-1) > 0
    products = centred.prod(axis=-2).sum(axis=-1)
    return np.clip(np.divide(products, scale, out=np.full(np.shape(scale), np.nan), where=is_defined), -1, 1)


STATISTICS: dict[str, Callable[[Floats], Floats]] = {
    "mean": lambda samples: samples[..., 0, :].mean(axis=-1),
    "median": lambda samples: np.median(samples[..., 0, :], axis=-1),
    "sd": lambda samples: samples[..., 0, :].std(axis=-1, ddof=1),
    "maximum": lambda samples: samples[..., 0, :].max(axis=-1),
    "correlation": _correlation,
}


def acceleration(statistic: str, sample: Floats) -> float:
    """BCa's skewness term, from a jackknife. A large sample leaves out groups of rows, not single ones."""
    rows = sample.shape[1]
    if rows <= _MAX_JACKKNIFED:
        others = np.arange(rows - 1) + (np.arange(rows - 1) >= np.arange(rows)[:, None])
        values = STATISTICS[statistic](sample[:, others].swapaxes(0, 1))
    else:
        group = np.random.default_rng(0).permutation(rows) % _JACKKNIFE_GROUPS
        values = np.array(
            [STATISTICS[statistic](sample[:, group != left_out]) for left_out in range(_JACKKNIFE_GROUPS)]
        )
    values = values[~np.isnan(values)]
    if len(values) == 0 or np.ptp(values) <= 1e-14 * np.abs(values).max():
        return 0.0
    influence = (values.mean() - values) / np.ptp(values)
    return float((influence**3).sum() / (6 * (influence**2).sum() ** 1.5))


def intervals(estimate: float, replicates: Floats, skew: float, level: float) -> dict[str, Interval | None]:
    """BCa is None when every replicate lies to one side of the estimate, or its correction breaks down."""
    tail = (1 - level) / 2
    z = _NORMAL.inv_cdf(1 - tail)
    margin = z * float(replicates.std())
    low, high = np.quantile(replicates, [tail, 1 - tail]).tolist()
    found: dict[str, Interval | None] = {
        "normal": (estimate - margin, estimate + margin),
        "basic": (2 * estimate - high, 2 * estimate - low),
        "percentile": (low, high),
        "bca": None,
    }
    # Summing in another order must not break a tie with the estimate.
    rounding = 1e-13 * abs(estimate)
    below = float((replicates < estimate - rounding).mean() + (replicates <= estimate + rounding).mean()) / 2
    if 0 < below < 1:
        bias = _NORMAL.inv_cdf(below)
        if all(skew * (bias + side) < 1 for side in (-z, z)):
            shares = [_NORMAL.cdf(bias + (bias + side) / (1 - skew * (bias + side))) for side in (-z, z)]
            low, high = np.quantile(replicates, shares).tolist()
            found["bca"] = low, high
    return found


def running_standard_error(replicates: Floats) -> Floats:
    """The standard error from the first 1, 2, 3, ... replicates, with divisor B."""
    centred, counts = replicates - replicates[0], np.arange(1, len(replicates) + 1)
    return np.sqrt(np.maximum((centred**2).cumsum() / counts - (centred.cumsum() / counts) ** 2, 0))
