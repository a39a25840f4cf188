"""Prints the seconds that peers take over signals, as JSON.

python signals.py likelihood ROWS HARMONICS   celerite2, with that many damped waves, a constant and two swings
python signals.py periods FILE LOW HIGH       a periodogram, then four harmonics round its highest peaks, for each id
"""

import csv
import json
import sys
import time
from collections import defaultdict

import numpy as np
from astropy.timeseries import LombScargle
from celerite2 import GaussianProcess, terms
from numpy.typing import NDArray
from scipy.signal import find_peaks

Array = NDArray[np.float64]
HARMONICS, PEAKS = 4, 100


def likelihood(rows: int, harmonics: int) -> float:
    random = np.random.default_rng(0)
    times, values = np.cumsum(random.exponential(size=rows)), random.normal(size=rows)
    waves = [terms.ComplexTerm(a=1 / h**2, b=0, c=1e-3, d=0.1 * h) for h in range(1, harmonics + 1)]
    swings = [terms.ComplexTerm(a=0.1, b=0.1, c=rate, d=rate) for rate in (0.01, 0.3)]
    kernel = terms.TermSum(*waves, *swings, terms.RealTerm(a=4, c=0))
    process, noise, least = GaussianProcess(kernel), np.full(rows, 0.1), float("inf")
    for _ in range(max(2, 200_000 // rows)):
        start = time.perf_counter()
        process.compute(times, diag=noise, check_sorted=False)
        process.log_likelihood(values)
        least = min(least, time.perf_counter() - start)
    return least


def misfits(star: Array, frequencies: Array) -> Array:
    """Returns χ² at each frequency. The star's rows are times, values and errors."""
    times, values, errors = star
    turns = np.exp(2j * np.pi * np.outer(frequencies, times))[..., None].repeat(HARMONICS, axis=2).cumprod(axis=2)
    x = np.concatenate([np.ones_like(turns.real[..., :1]), turns.real, turns.imag], axis=2) / errors[:, None]
    y = values / errors
    beta = np.linalg.solve(x.mT @ x + 1e-6 * np.eye(x.shape[2]), x.mT @ y[:, None])
    return np.asarray((((x @ beta)[..., 0] - y) ** 2).sum(axis=1))


def period(star: Array, low: float, high: float) -> float:
    grid, power = LombScargle(*star).autopower(
        minimum_frequency=1 / high, maximum_frequency=1 / low, samples_per_peak=8
    )
    peaks = find_peaks(power)[0]
    starts = grid[peaks[np.argsort(-power[peaks])[:PEAKS]]]
    starts, width = np.append(starts, starts[2 / starts < high] / 2), 0.25 / np.ptp(star[0])
    for points in 11, 501:
        near = np.add.outer(starts, np.linspace(-width, width, points)).ravel()
        starts = near[[misfits(star, near).argmin()]]
    return float(1 / starts[0])


def periods(path: str, low: float, high: float) -> float:
    stars = defaultdict(list)
    with open(path) as file:
        for row in csv.DictReader(file):
            stars[row["id"]].append([float(row[name]) for name in ("time", "value", "error")])
    start = time.process_time()
    for rows in stars.values():
        period(np.array(rows).T, low, high)
    return time.process_time() - start


if __name__ == "__main__":
    work, first, *others = sys.argv[1:]
    if work == "likelihood":
        print(json.dumps({"seconds": likelihood(int(first), int(others[0]))}))
    else:
        print(json.dumps({"seconds": periods(first, *map(float, others))}))
