"""Series models from two functions: one that fits, and one that forecasts from the end of a history."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace

import numpy as np
from numpy.typing import ArrayLike

from gpx.plugin.component import Component
from gpx.plugin.signal import Periods, Signal, Smoothed
from gpx.plugin.wire import Array, encode
from gpx.v2 import series_pb2 as pb
from gpx.v2 import signal_pb2
from gpx.v2.call_pb2 import Progress
from gpx.v2.component_pb2 import Info

State = Mapping[str, float | Array | str]


@dataclass(frozen=True)
class Series:
    """Evenly spaced values, in the data's units. Times and regressors also cover the points asked for."""

    values: Array  # NaN marks a gap; a history may be empty
    seed: int
    times: Array  # Unix seconds; empty without dates
    offsets: Array  # the seconds to add to each time for the wall clock
    zone: str  # an IANA name or an offset; empty is UTC
    regressors: Mapping[str, Array]
    start: int = 0  # the place of the first value in the training series
    periods: Sequence[float] = ()  # in a fit: lengths of cycles that the user gave or the time step suggests
    probabilities: Sequence[float] = ()  # in a forecast: where quantiles are wanted
    # For a model that takes uneven times, and empty if they are even: the time of each row since the first in training.
    elapsed: Array = field(default_factory=lambda: np.empty(0))
    # For one that resumes: empty, or what its `predict` kept of all the values before these.
    memory: Array = field(default_factory=lambda: np.empty(0))

    def _before(self, origin: int, horizon: int) -> "Series":
        end = origin + horizon
        regressors = {name: values[:end] for name, values in self.regressors.items()}
        return replace(
            self,
            values=self.values[:origin].copy(),
            times=self.times[:end],
            offsets=self.offsets[:end],
            elapsed=self.elapsed[:end],
            regressors=regressors,
        )


@dataclass(frozen=True)
class Fit:
    """All that a model has learnt. gpx stores it in the model file."""

    state: Mapping[str, ArrayLike]  # finite numbers, vectors of them, and words
    _: KW_ONLY
    period: int = 0  # of the main cycle in points, for the seasonal baseline
    help: Mapping[str, str] = field(default_factory=dict)  # the summary shows the quantities that have one
    notes: Sequence[str] = ()  # sentences that the user should read


@dataclass(frozen=True)
class Forecast:
    """Predictions of observations, a value for each point."""

    mean: ArrayLike
    variance: ArrayLike
    _: KW_ONLY
    latent_variance: ArrayLike | None = None  # without the measurement noise
    quantiles: ArrayLike | None = None  # probabilities × points; without them the bands are Gaussian
    memory: ArrayLike = ()  # from `predict`: all that a later call needs of the history, in a bounded size


@dataclass(eq=False)
class SeriesModel(Component):
    """`fit(series)` returns a `Fit`, and `forecast(state, history, horizon)` a `Forecast`.

    `predict(state, history)` gives each value from those before it, which otherwise takes a forecast from
    every point. `sample(state, history, steps, random)` draws one path with a NumPy generator.
    `period(signal)` returns `Periods` for `gpx period`, and `smooth(signal)` a `Smoothed` for `gpx smooth`.
    """

    kind = "series"

    fit: Callable[..., Fit]
    forecast: Callable[..., Forecast]
    _: KW_ONLY
    predict: Callable[..., Forecast] | None = None
    sample: Callable[..., ArrayLike] | None = None
    period: Callable[..., Periods] | None = None
    smooth: Callable[..., Smoothed] | None = None
    regressors: bool = False  # it reads them
    uneven: bool = False  # it reads `elapsed`
    resume: bool = False  # it gives and reads `memory`

    def describe(self) -> Info:
        offers = "predict", "sample", "period", "smooth", "regressors", "uneven", "resume"
        return self.info(self.fit, [name for name in offers if getattr(self, name)])

    def answer_fit(self, request: pb.FitSeriesRequest) -> Iterator[pb.FitSeriesResponse]:
        t = request.training
        series = replace(_series(t.series, t.job.seed, t.covariates), periods=tuple(t.periods))
        fit = self.fit(series, **self.keywords(t.job.options))
        state = [_quantity(name, value, fit.help.get(name, "")) for name, value in fit.state.items()]
        yield pb.FitSeriesResponse(fit=pb.SeriesFit(state=state, period=fit.period, notes=fit.notes))

    def answer_forecast(self, request: pb.ForecastRequest) -> Iterator[pb.ForecastResponse]:
        state, history = _query(request.query)
        options, horizon, forecasts = self.keywords(request.query.job.options), request.horizon, []
        for origin in request.origins:
            forecasts.append(self.forecast(state, history._before(origin, horizon), horizon, **options))
            if len(forecasts) % 16 == 0:
                yield pb.ForecastResponse(
                    progress=Progress(stage="forecasting", done=len(forecasts), total=len(request.origins))
                )
        yield pb.ForecastResponse(forecasts=_forecasts(forecasts))

    def answer_predict(self, request: pb.PredictRequest) -> Iterator[pb.PredictResponse]:
        assert self.predict, "the host calls only what is offered"
        predictions = self.predict(*_query(request.query), **self.keywords(request.query.job.options))
        yield pb.PredictResponse(forecasts=_forecasts([predictions]))

    def answer_sample(self, request: pb.SampleRequest) -> Iterator[pb.SampleResponse]:
        assert self.sample, "the host calls only what is offered"
        state, history = _query(request.query)
        options = self.keywords(request.query.job.options)
        randoms = (np.random.default_rng([history.seed, path]) for path in range(request.count))
        paths = [np.asarray(self.sample(state, history, request.steps, random, **options)) for random in randoms]
        yield pb.SampleResponse(paths=encode(paths))

    def answer_period(self, request: signal_pb2.FindPeriodRequest) -> Iterator[signal_pb2.FindPeriodResponse]:
        assert self.period, "the host calls only what is offered"
        signal = Signal.of(request.signal)
        periods = self.period(signal, **self.keywords(request.signal.job.options))
        yield signal_pb2.FindPeriodResponse(periods=periods.message(signal))

    def answer_smooth(self, request: signal_pb2.SmoothRequest) -> Iterator[signal_pb2.SmoothResponse]:
        assert self.smooth, "the host calls only what is offered"
        signal = Signal.of(request.signal)
        yield self.smooth(signal, **self.keywords(request.signal.job.options)).message(signal)


def _series(values: Sequence[float], seed: int, c: pb.Covariates) -> Series:
    regressors = {r.name: np.array(r.values) for r in c.regressors}
    times, offsets, elapsed = map(np.array, (c.times, c.offsets, c.elapsed))
    return Series(np.array(values), seed, times, offsets, c.zone, regressors, elapsed=elapsed)


def _query(query: pb.SeriesQuery) -> tuple[State, Series]:
    state: State = {
        q.name: np.array(q.values) if q.array else q.values[0] if q.values else q.text for q in query.fit.state
    }
    history = _series(query.history, query.job.seed, query.covariates)
    memory = np.array(query.memory)
    return state, replace(history, start=query.start, probabilities=tuple(query.probabilities), memory=memory)


def _quantity(name: str, value: ArrayLike, help: str) -> pb.Quantity:
    if isinstance(value, str):
        return pb.Quantity(name=name, help=help, text=value)
    values = np.asarray(value, float)
    if values.ndim > 1:
        raise ValueError(f"the state holds numbers, vectors and words, and {name!r} has the shape {values.shape}")
    return pb.Quantity(name=name, help=help, values=values.ravel().tolist(), array=values.ndim == 1)


def _forecasts(rows: Sequence[Forecast]) -> pb.Forecasts:
    def stacked(parts: Sequence[ArrayLike | None]) -> Array:
        return np.array([np.atleast_1d(np.asarray(part, float)) for part in parts])

    result = pb.Forecasts(
        mean=encode(stacked([f.mean for f in rows])), variance=encode(stacked([f.variance for f in rows]))
    )
    result.memory.extend(np.asarray(rows[0].memory, float).ravel().tolist())
    if rows[0].latent_variance is not None:
        result.latent_variance.CopyFrom(encode(stacked([f.latent_variance for f in rows])))
    if rows[0].quantiles is not None:
        result.quantiles.extend(map(encode, stacked([f.quantiles for f in rows]).swapaxes(0, 1)))
    return result
