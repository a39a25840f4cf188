"""Kernels, mean functions, simulators and series models for gpx, written in Python.

A plugin is an executable script named gpx-KIND-NAME that ends in `serve(components)`.
`gpx plugin new KIND NAME --language python` writes one.
"""

try:
    from gpx.plugin.server import serve
except ModuleNotFoundError as error:
    error.add_note("gpx.plugin needs the package's extra 'plugin': grpcio, protobuf, scipy and threadpoolctl")
    raise

from gpx.plugin.component import Option, Parameter
from gpx.plugin.failure import Refusal
from gpx.plugin.kernel import Pairwise, Periodic, Radial
from gpx.plugin.mean import Mean
from gpx.plugin.retain import KEEP, SKIP, Candidate, Decision, Retained, Retention, replace
from gpx.plugin.rollout import Group, Sampler, Simulator, Step
from gpx.plugin.series import Fit, Forecast, Series, SeriesModel, State
from gpx.plugin.signal import Period, Periods, Signal, Smoothed
from gpx.plugin.wire import Array

__all__ = [
    "KEEP",
    "SKIP",
    "Array",
    "Candidate",
    "Decision",
    "Fit",
    "Forecast",
    "Group",
    "Mean",
    "Option",
    "Pairwise",
    "Parameter",
    "Period",
    "Periodic",
    "Periods",
    "Radial",
    "Refusal",
    "Retained",
    "Retention",
    "Sampler",
    "Series",
    "SeriesModel",
    "Signal",
    "Simulator",
    "Smoothed",
    "State",
    "Step",
    "replace",
    "serve",
]
