#!/usr/bin/env python3
"""A gpx plugin that serves the series model {{name}}."""

import numpy as np

from gpx import plugin


def fit(series: plugin.Series) -> plugin.Fit:
    """first-order autoregression about the mean"""
    mean, variance = np.nanmean(series.values), np.nanvar(series.values)  # NaN marks a gap.
    if not variance > 0:
        raise plugin.Refusal("the series does not vary; choose another column or other rows")
    y = series.values - mean
    phi = np.nansum(y[1:] * y[:-1]) / np.nansum(y * y)
    state = {"mean": mean, "variance": variance, "phi": phi}  # gpx stores it in the model file.
    return plugin.Fit(state, help={"phi": "correlation of each point with the last"})


def forecast(state: plugin.State, history: plugin.Series, horizon: int) -> plugin.Forecast:
    """Goes on from the last point that was seen."""
    mean, variance, phi = state["mean"], state["variance"], state["phi"]
    seen = np.flatnonzero(~np.isnan(history.values))
    if len(seen) == 0:
        return plugin.Forecast(np.full(horizon, mean), np.full(horizon, variance))
    weights = phi ** (len(history.values) - seen[-1] + np.arange(horizon))
    return plugin.Forecast(mean + weights * (history.values[seen[-1]] - mean), variance * (1 - weights**2))


component = plugin.SeriesModel("{{name}}", fit, forecast)

if __name__ == "__main__":
    plugin.serve(component)
