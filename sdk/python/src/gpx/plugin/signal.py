"""What a series model is given and gives, if it finds periods or smooths rows at any times."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass

import numpy as np
from numpy.typing import ArrayLike

from gpx.plugin.wire import Array
from gpx.v2 import signal_pb2 as pb


@dataclass(frozen=True)
class Signal:
    """Rows in order of time. Periods are in the unit of the times."""

    times: Array
    values: Array  # NaN marks a gap
    errors: Array  # the standard error of each value, or empty
    shortest: float  # the bounds of the period; either is 0 to leave it to the model
    longest: float
    seed: int
    probabilities: Sequence[float]  # where a smoother's quantiles are wanted

    @staticmethod
    def of(m: pb.Signal) -> "Signal":
        times, values, errors = map(np.array, (m.times, m.values, m.errors))
        return Signal(times, values, errors, m.shortest, m.longest, m.job.seed, tuple(m.probabilities))


@dataclass(frozen=True)
class Period:
    """The length of a cycle, with a 95% interval."""

    period: float
    lower: float
    upper: float
    probability: float = 1.0


@dataclass(frozen=True)
class Periods:
    """`best` is None without a cycle. Its interval spans any rivals, and its probability is that of any cycle."""

    best: Period | None
    _: KW_ONLY
    peaks: Sequence[Period] = ()  # those that could be told apart, the likeliest first
    tried: ArrayLike = ()  # periods that were weighed
    evidence: ArrayLike = ()  # the log Bayes factor of each against no cycle
    notes: Sequence[str] = ()

    def message(self, signal: Signal) -> pb.Periods:
        return pb.Periods(
            best=pb.Period(**vars(self.best)) if self.best else None,
            peaks=[pb.Period(**vars(peak)) for peak in self.peaks],
            tried=_numbers(self.tried),
            evidence=_numbers(self.evidence),
            shortest=signal.shortest,
            longest=signal.longest,
            notes=self.notes,
        )


@dataclass(frozen=True)
class Smoothed:
    """A measurement at each row, with a value or without, given all the rows."""

    mean: ArrayLike
    variance: ArrayLike
    periods: Periods
    _: KW_ONLY
    quantiles: Sequence[ArrayLike] = ()  # by probability; without them the band is Gaussian
    phase: ArrayLike = ()  # counts cycles, and is whole at a like point of each
    surprise: ArrayLike = ()  # the error with which each value was foretold, in standard deviations

    def message(self, signal: Signal) -> pb.SmoothResponse:
        return pb.SmoothResponse(
            periods=self.periods.message(signal),
            mean=_numbers(self.mean),
            variance=_numbers(self.variance),
            quantiles=[pb.Quantile(values=_numbers(values)) for values in self.quantiles],
            phase=_numbers(self.phase),
            surprise=_numbers(self.surprise),
        )


def _numbers(values: ArrayLike) -> list[float]:
    return list(np.asarray(values, float).ravel().tolist())
