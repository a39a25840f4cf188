"""Gaussian-process models of plants, seasonal series and signals.

    model = gpx.fit(log, inputs=["valve"], outputs=["level"])
    model.simulate(test, init=50).frame

Each function runs the gpx command of its name, and any of that command's flags is a keyword, with _ for -.
Data is a pandas or polars frame, a NumPy array, a dict of columns or a path, or a list of those.
"""

from gpx._errors import GpxError, UsageError
from gpx._model import Model, Stream, fit, fit_series, forecast, load, period, run, smooth
from gpx._progress import Progress
from gpx._release import __version__
from gpx._reply import Reply
from gpx._result import PartialError, Picture, Result, Verdict

__all__ = [
    "GpxError",
    "Model",
    "PartialError",
    "Picture",
    "Progress",
    "Reply",
    "Result",
    "Stream",
    "UsageError",
    "Verdict",
    "__version__",
    "fit",
    "fit_series",
    "forecast",
    "load",
    "period",
    "run",
    "smooth",
]
