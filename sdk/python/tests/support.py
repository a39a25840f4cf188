"""Generated data, and the command line to compare with."""

import json
import subprocess
import time
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl

from gpx._program import program

ROOT = Path(__file__).parents[3]
EXAMPLES = ROOT / "examples/plugins/python"
PLUGINS = Path(__file__).parent / "plugins"

# A given structure spares the tests a search.
TANK = {"inputs": ["valve"], "outputs": ["level"]}
STRUCTURE = {"na": 1, "nb": 1, "nk": 1, "kernel": "matern52", "approximation": "vfe", "inducing": 12}
STRUCTURE_FLAGS = [f"--{name}={value}" for name, value in STRUCTURE.items()]
FIT = ["--inputs=valve", "--outputs=level", *STRUCTURE_FLAGS]


def tank(rows, seed):
    random = np.random.default_rng(seed)
    valve, level = np.repeat(random.random(rows // 5), 5), np.full(rows, 3.0)
    for t in range(1, rows):
        level[t] = 0.8 * level[t - 1] + np.tanh(2 * valve[t - 1])
    return pd.DataFrame({"valve": valve, "level": level + 0.02 * random.normal(size=rows)})


def sales(ids, months=48):
    """Each series starts a month after the last."""
    random, t = np.random.default_rng(0), np.arange(months)
    return pd.concat(
        [
            pd.DataFrame(
                {
                    "unique_id": name,
                    "ds": pd.date_range("2019-01-01", periods=months + i, freq="MS")[i:],
                    "y": 50 * (i + 1) + 10 * np.sin(np.pi * t / 6) + random.normal(size=months),
                }
            )
            for i, name in enumerate(ids)
        ],
        ignore_index=True,
    )


def as_polars(frame):
    """polars needs pyarrow to convert a frame itself."""
    return pl.DataFrame(frame.to_dict("list"))


def cli(*arguments):
    done = subprocess.run([program(), *map(str, arguments), "--json"], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def read(path, **options):
    return pd.read_csv(path, float_precision="round_trip", **options)


def processes(mark):
    """Returns the living processes that have this text in their environment. It needs Linux."""
    found = []
    for environment in Path("/proc").glob("[0-9]*/environ"):
        try:
            if mark.encode() in environment.read_bytes():
                found.append(int(environment.parent.name))
        except OSError:
            pass
    return found


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
