"""Times the Python package: a kernel written in it, and its own share of a forecast. Prints a table.

Run it with `make bench-python`, on an idle machine.
"""

import json
import os
import statistics
import subprocess
import sys
import timeit
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl

import gpx
from gpx._program import program

HERE = Path(__file__).parent
SAMPLES, INDUCING, LAGS, STEPS = 100, 300, 5, 1000  # as in peers.py, but for the steps


def plant() -> pd.DataFrame:
    random = np.random.default_rng(0)
    u, y = random.normal(size=STEPS), np.zeros(STEPS)
    for t in range(1, STEPS):
        y[t] = 0.7 * y[t - 1] + np.tanh(u[t - 1])
    return pd.DataFrame({"u": u, "y": y + 0.05 * random.normal(size=STEPS)})


def fit(log: pd.DataFrame, kernel: str, inducing: int) -> gpx.Model:
    return gpx.fit(
        log,
        inputs="u",
        outputs="y",
        na=LAGS,
        nb=LAGS,
        nk=1,
        kernel=f"linear + {kernel}",
        approximation="vfe(iterations=1)",
        inducing=inducing,
        uncalibrated=True,
        plugin_dir=HERE.parent / "examples/plugins/python",
    )


def numpy_ms_per_step() -> float:
    """Variables that hold OpenBLAS to an older processor are unset."""
    name = f"numpy_pimc_{SAMPLES}_ms_per_step"
    environment = {key: value for key, value in os.environ.items() if not key.startswith("OPENBLAS_")}
    return json.loads(subprocess.check_output([sys.executable, HERE / "peers.py", name], env=environment))[name]


def kernel_row(log: pd.DataFrame, kernel: str, baseline: float) -> None:
    """The best of four whole requests to a kept model, against the inner loop of the baseline."""
    with fit(log, kernel, INDUCING) as model:

        def request() -> None:
            model.forecast(log[:10], log, simulator="pimc", samples=SAMPLES, propagate="latent")

        ms = 1e3 * min(timeit.repeat(request, number=1, repeat=4)) / STEPS
    work = f"`pimc`, {SAMPLES} trajectories, `linear + {kernel}`, against NumPy"
    print(f"| {work} | {ms / baseline:.2f}× | {ms:.3f} ms a step, NumPy {baseline:.3f} |")


def forecast_rows(log: pd.DataFrame) -> None:
    """The median forecast of 20 steps as a frame, against the same request as a ready line to `gpx serve`."""
    model, past, plan = fit(log, "matern52", 30), log[:10], log[10:30][["u"]]
    line = json.dumps({"past": past.to_dict("list"), "plan": plan.to_dict("list"), "samples": 20}).encode() + b"\n"
    command = [program(), "serve", os.fspath(model)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:

        def bare() -> None:
            os.write(server.stdin.fileno(), line)
            assert server.stdout.readline().startswith(b'{"outputs"')

        def through(convert: Callable[[pd.DataFrame], object]) -> Callable[[], object]:
            tables = convert(past), convert(plan)
            return lambda: model.forecast(*tables, samples=20).frame

        works = {
            "serve": bare,
            "pandas": through(pd.DataFrame),
            "polars": through(lambda frame: pl.DataFrame(frame.to_dict("list"))),
            "NumPy": through(pd.DataFrame.to_numpy),
        }
        times: dict[str, list[float]] = {name: [] for name in works}
        for _ in range(5):  # They take turns, since the machine's speed drifts.
            for name, work in works.items():
                times[name] += timeit.repeat(work, number=1, repeat=40)
    ms = {name: 1e3 * statistics.median(taken) for name, taken in times.items()}
    for name in "pandas", "polars", "NumPy":
        detail = f"{ms[name]:.2f} ms, `serve` alone {ms['serve']:.2f}"
        print(f"| Added to a forecast, with {name} in and out | {ms[name] - ms['serve']:.2f} ms | {detail} |")


if __name__ == "__main__":
    data, numpy = plant(), numpy_ms_per_step()
    print("| Work | Measured | From |\n| --- | --- | --- |")
    kernel_row(data, "pymatern", numpy)
    kernel_row(data, "matern52", numpy)
    forecast_rows(data)
