from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import EXAMPLES, PLUGINS, STRUCTURE, TANK, cli, sales

import gpx
from gpx import plugin
from gpx.plugin import wire
from gpx.plugin.evaluator import Covariances
from gpx.plugin.keys import Keys
from gpx.plugin.rollout import LANES, Process
from gpx.v2.approximation_pb2 import Posterior
from gpx.v2.series_pb2 import SampleResponse


@pytest.mark.parametrize("kind", ["kernel", "simulator", "series", "mean"])
def test_a_new_plugin_passes_its_check(kind):
    script = Path(cli("plugin", "new", kind, "my-own", "--language", "python")["file"])
    assert script.name == f"gpx-{kind}-my-own"
    assert f"{kind} my-own 0.1.0 passes" in repr(gpx.run("plugin check", script.absolute()))


def test_a_script_is_installed_and_a_model_names_its_source(log, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    script = cli("plugin", "new", "series", "shared", "--language", "python")["file"]
    cli("plugin", "install", script)
    log.to_csv("log.csv", index=False)
    (used,) = cli("qpgp", "fit", "log.csv", "--column=level", "--series=shared", "-o", "m.gpx")["provenance"]
    assert used["origin"]["source"] == f"./{script}"
    assert cli("qpgp", "forecast", "m.gpx", "--horizon=2")["provenance"] == [used]
    cli("plugin", "remove", script)


def test_a_mean_in_python_matches_its_formula(log):
    cli("plugin", "new", "mean", "drain", "--language", "python")
    means = [
        "level = drain(level=level@1, inflow=valve@1)",
        "level = level@1 + gain*valve@1 - outflow*sqrt(max(level@1, 0)); "
        "gain=bounded(0, 1e6, 1), outflow=bounded(0, 1e6, 0.1)",
    ]
    fits = [gpx.fit(log, **TANK, **STRUCTURE, mean=mean, plugin_dir=".") for mean in means]
    own, formula = (fit.summary["outputs"]["level"]["mean"]["parameters"] for fit in fits)
    for name in "gain", "outflow":
        assert own[name] == pytest.approx(formula[name], rel=1e-4)


def test_the_other_forms_pass_their_checks():
    report = repr(gpx.run("plugin check", PLUGINS / "forms/gpx-kernel-forms"))
    assert report.count(" passes") == 4
    for checked in "periodicity", "hidden states", "samples":
        assert checked in report


def test_a_matern_in_python_matches_the_shipped_one(log, record):
    structure = {**STRUCTURE, "noise": "fixed(0.001)", "uncalibrated": True}
    fits = {
        name: gpx.fit(log, **TANK, **{**structure, "kernel": f"{name}(variance=bounded(0.1, 10))"}, plugin_dir=EXAMPLES)
        for name in ("matern52", "pymatern")
    }
    shipped, own = (fit.summary["outputs"]["level"] for fit in fits.values())
    assert own["objective"] == pytest.approx(shipped["objective"], rel=1e-7)
    assert own["parameters"]["pymatern.lengthscales"] == pytest.approx(
        shipped["parameters"]["matern52.lengthscales"], rel=1e-5
    )
    shipped, own = (
        fit.simulate(record, simulator="tcmc(threshold=1e-7)", samples=20, raw=True) for fit in fits.values()
    )
    pd.testing.assert_frame_equal(own.frame, shipped.frame, rtol=1e-5)


def test_a_rule_in_python_runs_on_go_kernels_as_tcmc_does(log, record):
    structure = {**STRUCTURE, "inducing": 3, "kernel": "linear(on=level) + rbf(on=valve) * matern32(variance=fixed(1))"}
    model = gpx.fit(log, **TANK, **structure, plugin_dir=EXAMPLES)
    own, shipped = (model.simulate(record[:30], simulator=s, samples=400, raw=True) for s in ("pyevict", "tcmc"))
    spread = shipped.frame.level_latent_sd
    assert (abs(own.frame.level_mean - shipped.frame.level_mean) < 4 * np.sqrt(2 / 400) * spread).all()
    np.testing.assert_allclose(own.frame.level_latent_sd, spread, rtol=0.2)
    assert own.summary["retained"]["mean"] == pytest.approx(shipped.summary["retained"]["mean"], rel=0.1)


def test_retained_values_condition_a_step_as_a_dense_process_does():
    def k(x, z):
        return np.exp(-(((x[:, None] - z) ** 2).sum(-1)))

    def kernel(x, z, own=()):
        return Covariances(
            k(x, z), np.ones(len(x)), [k(row[None], points)[0] for row, points in zip(x, own, strict=False)]
        )

    random, jitter, seen = np.random.default_rng(0), 1e-3, []
    z = random.normal(size=(4, 2))
    posterior = Posterior(
        jitter=jitter, inducing=wire.encode(z), mean=random.normal(size=4), root=wire.encode(np.eye(4))
    )
    group = plugin.Group(Process(0, posterior, kernel), range(LANES), Keys.of(0), memory=0)
    u = np.linalg.cholesky(k(z, z) + jitter * np.eye(4)) @ group.v[0]

    def rule(c):
        known, values = np.vstack([z, c.retained.points]), np.append(u, c.retained.values)
        precision = np.linalg.inv(k(known, known) + jitter * np.eye(len(known)))
        cross = k(c.point[None], known)[0]
        assert c.mean == pytest.approx(cross @ precision @ values, abs=1e-9)
        assert c.variance == pytest.approx(1 - cross @ precision @ cross, abs=1e-9)
        assert c.retained.leave_one_out() == pytest.approx(1 / precision.diagonal()[4:] - jitter, abs=1e-9)
        seen.append(list(c.retained.steps))
        return plugin.KEEP if c.step < 5 else plugin.replace(c.step % 5) if c.step % 3 else plugin.SKIP

    sampler = plugin.Retention("rule", rule).start(group)
    for step in range(20):
        sampler(plugin.Step(step, random.normal(size=(LANES, 2)), np.arange(LANES) == 0, random.normal(size=LANES)))
    assert seen[5:9] == [[0, 1, 2, 3, 4], [1, 2, 3, 4, 5], [1, 2, 3, 4, 5], [1, 2, 4, 5, 7]]
    assert group.counters["retained"][0] == 5


def test_compare_sets_a_statsmodels_plugin_beside_the_default():
    assert len((EXAMPLES / "gpx-series-arima").read_text().splitlines()) < 40
    result = gpx.run("compare", sales(["a"], 72), column="y", series=["qpgp", "arima(p=3, q=2)"], plugin_dir=EXAMPLES)
    rmse = {candidate["name"]: candidate["rmse"] for candidate in result.summary["candidates"]}
    assert rmse == pytest.approx({"qpgp": 1, "arima(p=3, q=2)": 1}, abs=0.3)  # The noise has the deviation 1.


def test_a_series_model_gets_times_and_regressors():
    days = pd.date_range("2024-01-01", periods=33, tz="Europe/Berlin", name="day")
    price = pd.DataFrame({"price": np.random.default_rng(0).random(33)}, days)
    past = price[:30].assign(y=20 - 3 * price.price[:30])
    result = gpx.forecast(
        past,
        column="y",
        regressors=["price"],
        future=price[30:],
        horizon=3,
        series="walk",
        plugin_dir=PLUGINS / "forms",
    )
    pd.testing.assert_series_equal(result.frame.y_mean, 20 - 3 * price.price[30:], check_names=False, check_freq=False)
    np.testing.assert_allclose(result.frame.y_latent_sd, result.frame.y_sd / 2)
    assert "zone Europe/Berlin, 30 times" in repr(result)


def test_a_large_message_travels_in_chunks():
    message = SampleResponse(paths=wire.encode(np.arange(300_000.0).reshape(3, -1)))
    pieces = list(wire.send(message))
    assert len(pieces) == 3
    assert wire.receive(map(SampleResponse.FromString, pieces)) == message
