"""No file is lost, no folder is named, and no result depends on the process that made it."""

import os
import pickle
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import EXAMPLES, PLUGINS, STRUCTURE, TANK, sales

import gpx

ODD_FOLDERS = ["a%20b?#,[*]", 'é "q" \\\x01']

WORKER = """
import pickle, gpx, pandas as pd, polars as pl
model, record = gpx.load("tank.gpx"), pd.read_pickle("record.pickle")
polars = pl.DataFrame(record.to_dict("list"))
made = [
    model.simulate([record[:30], record[30:]], progress=lambda _: None),
    model.simulate(polars, start_from=record),
    model.forecast(record[:5], record[5:9]),
    model.forecast(polars[:5], polars[5:9]),
]
pickle.dump(made, open("made.pickle", "wb"))
"""


def test_results_and_replies_outlive_their_process(model, record):
    model.save("tank.gpx")
    record.to_pickle("record.pickle")
    subprocess.run([sys.executable, "-c", WORKER], check=True)
    os.remove("tank.gpx")
    listed, started, reply, polars = pickle.loads(Path("made.pickle").read_bytes())
    pd.testing.assert_frame_equal(listed.frame, model.simulate([record[:30], record[30:]]).frame)
    assert listed.plot().png.startswith(b"\x89PNG")
    np.testing.assert_array_equal(started.trajectories, model.simulate(record, start_from=record).trajectories)
    pd.testing.assert_frame_equal(reply.frame, model.forecast(record[:5], record[5:9]).frame)
    assert polars.frame["level_mean"].to_list() == reply.frame.level_mean.tolist()


def test_a_model_replaces_only_a_model(model, record):
    record.to_csv("log.csv")
    np.savez("arrays.npz", np.ones(3))
    Path("link.gpx").symlink_to("log.csv")
    for name in "log.csv", "arrays.npz", "link.gpx":
        before = Path(name).read_bytes()
        with pytest.raises(gpx.UsageError, match=f"^{name} would overwrite a file that is not a model"):
            model.save(Path(name).absolute())
        assert Path(name).read_bytes() == before
    model.save("tank.png")
    with pytest.raises(gpx.UsageError, match="would overwrite a model"):
        model.simulate(record).plot("tank.png")


def test_a_saved_model_keeps_the_mode_and_spares_a_read_only_file(model):
    path = Path("tank.gpx")
    path.touch(0o600)
    model.save(path)
    assert (path.read_bytes(), path.stat().st_mode & 0o777) == (Path(model).read_bytes(), 0o600)
    path.chmod(0o400)
    with pytest.raises(PermissionError, match="read-only"):
        model.save(path)


def test_a_model_is_written_whole_or_not_at_all(model, monkeypatch):
    def fail(_):
        raise OSError(28, "No space left on device")

    earlier = Path(model).read_bytes()[:100]
    Path("tank.gpx").write_bytes(earlier)
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(OSError, match="No space"):
        model.save("tank.gpx")
    assert (os.listdir(), Path("tank.gpx").read_bytes()) == (["tank.gpx"], earlier)


@pytest.mark.parametrize("name", ["run.xlsx", "run.parquet", "run.csv.gz"])
def test_a_result_has_its_frame_whatever_the_format_of_out(name, model, record):
    record.to_csv("test.csv", index=False)
    first, second = (model.simulate("test.csv", out=name) for _ in range(2))
    np.testing.assert_array_equal(first.frame["level_mean"], model.simulate(record).frame.level_mean)
    record[:30].to_csv("test.csv", index=False)
    with pytest.raises(gpx.GpxError, match="has changed"):
        second.plot()


@pytest.fixture(params=ODD_FOLDERS)
def odd_tmpdir(request, monkeypatch):
    """It is short, since gpx keeps its sockets elsewhere if they would not fit."""
    with tempfile.TemporaryDirectory(dir="/tmp") as parent:
        folder = Path(parent, request.param)
        folder.mkdir()
        monkeypatch.setenv("TMPDIR", str(folder))
        monkeypatch.setattr(tempfile, "tempdir", None)
        yield folder


def test_a_tmpdir_may_have_odd_characters(odd_tmpdir, log):
    with gpx.fit(log, **TANK, **{**STRUCTURE, "kernel": "pymatern"}, plugin_dir=EXAMPLES) as model:
        run = model.simulate([log[:9], log[9:20]], samples=5)
        assert run.frame.experiment.unique().tolist() == ["data[0]", "data[1]"]
        assert odd_tmpdir.parent.name not in f"{model} {model.summary} {run} {run.summary}"
        with pytest.raises(gpx.GpxError, match=r'^data row 0, column "valve"'):
            model.simulate(log.assign(valve=np.inf))


def test_an_error_names_no_folder(model, log, tmp_path_factory, monkeypatch):
    private = tmp_path_factory.mktemp("private plans")
    log.to_csv(private / "log.csv", index=False)
    monkeypatch.setenv("BAD", "raise")
    series = gpx.fit_series(sales(["a"]), column="y")
    calls = {
        "log.csv": lambda: gpx.fit(private / "log.csv", inputs="pump", outputs="level"),
        "absent.csv": lambda: model.simulate([str(private / "absent.csv")]),
        "past.csv": lambda: model.simulate(log, start_from=private / "past.csv"),
        "run.csv": lambda: model.simulate(log, out=private / "absent/run.csv"),
        "absent.gpx": lambda: gpx.load(private / "absent.gpx"),
        "log.csv is not": lambda: gpx.load(private / "log.csv"),
        "tank.gpx": lambda: model.save(private / "absent/tank.gpx"),
        "model.gpx": series.response,
        'File "gpx-kernel-shaky"': lambda: model.simulate(log[:5], simulator="shakysim", plugin_dir=PLUGINS / "bad"),
    }
    for file, call in calls.items():
        with pytest.raises((gpx.GpxError, OSError), match=file) as raised:
            call()
        assert "/" not in str(raised.value)
