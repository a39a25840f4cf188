import pickle
import runpy
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import control
import numpy as np
import pandas as pd
import pytest
from support import FIT, STRUCTURE, TANK, cli, read

import gpx
from gpx import _program


def assert_same(frame, want):
    pd.testing.assert_frame_equal(frame.reset_index(drop=True), want, check_exact=True, check_dtype=False)


def test_the_numbers_are_those_of_the_command_line(model, log, record):
    log.to_csv("log.csv", index=False)
    record.to_csv("test.csv", index=False)
    assert model.summary["outputs"] == cli("fit", "log.csv", *FIT, "-o", "tank.gpx")["outputs"]

    flags = "--init=10", "--level=50,80", "--limit=level>3", "--limit=level<1", "--seed=7", "--raw"
    summary = cli("simulate", "tank.gpx", "test.csv", *flags, "-o", "run.csv", "--trajectories", "paths.npy")
    run = model.simulate(record, init=10, level=[50, 80], limit=["level>3", "level<1"], seed=7, raw=True)
    assert_same(run.frame, read("run.csv"))
    assert run.summary == summary
    assert run.scores["level"]["rmse"] == summary["outputs"]["level"]["rmse"]
    assert run.verdict.text == summary["verdict"]["text"]
    np.testing.assert_array_equal(run.trajectories, np.load("paths.npy"))

    cli("predict", "tank.gpx", "test.csv", "--steps=3", "-o", "ahead.csv")
    assert_same(model.predict(record, steps=3).frame, read("ahead.csv"))

    cli("response", "tank.gpx", "--at=valve=0.4", "--kind=static", "-o", "static.csv")
    assert_same(model.response(at={"valve": 0.4}, kind="static").frame, read("static.csv"))


def test_tuning_is_that_of_the_command_line_and_of_python_control(model):
    model.save("tank.gpx")
    assert model.process_models(at={"valve": 0.4}) == cli("response", "tank.gpx", "--at=valve=0.4")["process_models"]
    tuned = model.tune(input="valve", output="level")
    assert tuned.summary == cli("tune", "tank.gpx", "--input=valve", "--output=level", "-o", "loop.csv")
    assert_same(tuned.frame, read("loop.csv"))

    kp, ti, dt = tuned.summary["kp"] / 2, tuned.summary["ti"], tuned.summary["dt"]
    margins = model.tune(input="valve", output="level", check={"kp": kp, "ti": ti}).summary["margins"]
    z = np.exp(1j * np.geomspace(1e-3, np.pi, 2000))
    plant = model.linearise()["level", "valve"]
    seen = plant(z) + plant.D[0, 0] * (1 / z - 1)
    peak = np.max(1 / np.abs(1 + kp * (1 + dt / ti / (1 - 1 / z)) * seen))
    assert margins["peak_sensitivity"]["estimate"] == pytest.approx(peak, rel=0.002)


def test_a_forecast_is_a_simulation_from_the_past(model, record):
    past, plan, keys = record[:20], record[20:30][["valve"]], {"level": [80], "limit": "level>3", "samples": 30}
    reply, run = model.forecast(past, plan, trajectories=True, **keys), model.simulate(plan, start_from=past, **keys)
    unshared = ["row", "P(level>3)_lower", "P(level>3)_upper"]
    pd.testing.assert_frame_equal(reply.frame, run.frame.drop(columns=unshared), check_exact=True, check_like=True)
    assert list(reply.frame.index) == list(range(20, 30))
    np.testing.assert_array_equal(reply.trajectories, run.trajectories)
    assert reply.limits["level>3"] >= reply.frame["P(level>3)"].max()


def test_plans_and_the_jacobian_agree(model, record):
    plan, past = np.full(4, 0.5), record[:5]
    low, high = model.forecast_plans(past, [plan - [1e-4, 0, 0, 0], plan + np.eye(4)[0] * 1e-4])
    slope = (high.frame["level_mean"] - low.frame["level_mean"]) / 2e-4
    np.testing.assert_allclose(
        model.forecast(past, plan, jacobian=True).jacobian["level"]["valve"][:, 0], slope, rtol=0.02
    )


def test_threads_share_a_model(model, record):
    def mean(steps):
        return model.forecast(record[:5], record[5 : 5 + steps]).frame.level_mean

    with ThreadPoolExecutor(4) as pool:
        assert [len(result) for result in pool.map(mean, range(1, 21))] == list(range(1, 21))


def test_the_linearisation_has_the_plants_gain(model):
    system = model.linearise(at={"valve": 0.5})
    assert (system.input_labels, system.output_labels, system.dt) == (["valve"], ["level"], 1)
    assert control.dcgain(system) == pytest.approx(2 / np.cosh(1) ** 2 / 0.2, rel=0.1)


def test_a_saved_or_pickled_model_is_the_same(model, record):
    model.save("tank.gpx")
    loaded = gpx.load("tank.gpx")
    Path("tank.gpx").write_text("replaced")
    want = model.predict(record).frame
    for copy in loaded, pickle.loads(pickle.dumps(model)):
        pd.testing.assert_frame_equal(copy.predict(record).frame, want, check_exact=True)
    with pytest.raises(FileNotFoundError, match=r"absent/tank\.gpx"):
        model.save("absent/tank.gpx")
    with pytest.raises(gpx.GpxError, match=r"tank\.gpx"):
        gpx.load("tank.gpx")


def test_lists_and_dicts_keep_their_commas(log):
    log.columns = ["valve, %", 'the "level"']
    model = gpx.fit(
        log,
        inputs=["valve, %"],
        outputs=['the "level"'],
        set={"matern52.variance": "bounded(0.5, 0.6)", "matern52.lengthscales": [3, 4]},
        **STRUCTURE,
    )
    assert model.inputs + model.outputs == list(log.columns)
    assert model.summary["outputs"]['the "level"']["parameters"]["matern52.variance"] == pytest.approx([0.6])
    assert 'the "level"_mean' in model.predict(log).frame


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ({"sample": 5}, "did you mean --samples"),
        ({"samples": 0}, "samples must be"),
        ({"simulator": ["tcmc", "pimc"]}, "it takes a single value"),
        ({"report": True}, "it takes the name of a file"),
    ],
)
def test_a_wrong_keyword_has_the_message_of_gpx(flags, message, model, record):
    with pytest.raises(gpx.UsageError, match=message):
        model.simulate(record, **flags)


def test_an_error_names_the_callers_row(model, record):
    record.loc[7, "valve"] = np.inf
    with pytest.raises(gpx.GpxError, match=r'^data row 7, column "valve"'):
        model.simulate(record)
    with pytest.raises(gpx.GpxError, match="plan row 2, column 'valve'"):
        model.forecast(record[:5], record[5:9])
    with pytest.raises(gpx.GpxError, match='unknown key "sample"'):
        model.forecast(record[:5], record[:5], sample=5)


def test_later_files_come_from_the_same_run(model, record):
    record.to_csv("test.csv", index=False)
    run = model.simulate("test.csv", report="check.html", out="run.csv")
    Path("check.html").write_text("edited")
    assert run.plot()._repr_png_().startswith(b"\x89PNG")
    assert Path("check.html").read_text() == "edited"
    np.testing.assert_array_equal(run.frame["level_mean"], read("run.csv").level_mean)
    record[:30].to_csv("test.csv", index=False)
    with pytest.raises(gpx.GpxError, match="has changed"):
        run.plot("run.svg")


def test_a_notebook_shows_names_as_text(log):
    model = gpx.fit(log.rename(columns={"level": "<b>"}), inputs="valve", outputs="<b>", **STRUCTURE)
    for shown in model, model.predict(log, outputs="level"):
        assert "&lt;b&gt;" in shown._repr_html_()
        assert "<b>" not in shown._repr_html_()
        assert "gpx-python-" not in repr(shown)


def test_a_fit_reports_progress(log):
    seen = []
    gpx.fit(log, **TANK, **STRUCTURE, progress=seen.append)
    assert seen
    assert all(p.stage and 0 <= p.done <= p.total for p in seen)


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ('{"version": "99.1.0", "protocol": 2}', "is gpx 99.1.0"),
        ("usage: gpx TRACK", "another program"),
        (None, "no gpx"),
    ],
)
def test_the_gpx_on_the_path_must_be_of_this_release(answer, message, monkeypatch, tmp_path):
    if answer:
        Path("gpx").write_text(f"#!/bin/sh\necho '{answer}'\n")
        Path("gpx").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(_program, "BUNDLED", tmp_path / "absent")
    with pytest.raises(gpx.GpxError, match=message):
        gpx.run("version")


def test_an_exported_module_predicts_as_the_model_does(model, record):
    model.export("exported.py")
    exported = runpy.run_path("exported.py")
    rows = record[model.inputs + model.outputs].to_numpy()
    mean, _ = exported["predict"](exported["start"](rows[:-1]), rows[-1, : len(model.inputs)])
    assert mean[0] == pytest.approx(model.predict(record).frame["level_mean"].iloc[-1], abs=1e-6)
    with pytest.raises(gpx.UsageError, match="names no format"):
        model.export("exported.txt")


def test_what_is_known_and_a_refit_are_those_of_the_command_line(log):
    log.to_csv("log.csv", index=False)
    with gpx.fit(log[:180], **TANK, known={"valve": ["gain > 0", "settles"]}, uncalibrated=True) as first:
        assert first.summary["known"] == ["valve=[gain > 0, settles]"]
        first.save("first.gpx")
        want = cli("fit", "log.csv", "--from=first.gpx", "--uncalibrated", "-o", "second.gpx")["changes"]
        assert want[0]["figure"] == "gain"
        assert first.refit(log, uncalibrated=True).summary["changes"] == want
