"""Times keep their zone, and a repeated forecast reads them."""

import datetime
import zoneinfo

import dateutil.tz
import numpy as np
import pandas as pd
import pytest
from support import STRUCTURE, TANK, as_polars, tank

import gpx

BERLIN = zoneinfo.ZoneInfo("Europe/Berlin")
ZONES = {
    "zoneinfo": BERLIN,
    "dateutil": dateutil.tz.gettz("Europe/Berlin"),
    "nameless": dateutil.tz.tzstr("CET-1CEST,M3.5.0,M10.5.0/3"),
    "fixed": datetime.timezone(-datetime.timedelta(hours=3, minutes=30)),
}
Y = 10 + np.random.default_rng(0).random(28)
MINUTES = pd.date_range("2024-03-01", periods=200, freq="min")


def days(zone):
    """Summer time starts after the first 28, which are the data."""
    return [datetime.datetime(2024, 3, 1, tzinfo=zone) + datetime.timedelta(i) for i in range(33)]


def ahead(data, **flags):
    return [t.isoformat() for t in gpx.forecast(data, column="y", horizon=5, **flags).frame["ds"]]


def want(zone):
    return [t.isoformat() for t in days(zone)[28:]]


@pytest.mark.parametrize("zone", ZONES.values(), ids=ZONES)
@pytest.mark.parametrize(
    "table",
    [
        lambda times: {"ds": times, "y": Y},
        lambda times: np.array(list(zip(times, Y, strict=True)), [("ds", object), ("y", float)]),
        lambda times: pd.DataFrame({"ds": pd.Series(times, dtype=object), "y": Y}),
    ],
)
def test_datetimes_keep_their_zone(zone, table):
    assert ahead(table(days(zone)[:28])) == want(zone)


@pytest.mark.parametrize("name", ["zoneinfo", "dateutil", "fixed"])
def test_a_column_of_pandas_keeps_its_zone(name):
    frame = pd.DataFrame({"ds": days(ZONES[name])[:28], "y": Y})
    assert ahead(frame) == ahead(dict(frame.items())) == want(ZONES[name])


def test_a_column_of_polars_keeps_its_zone():
    frame = as_polars(pd.DataFrame({"ds": days(BERLIN)[:28], "y": Y}))
    assert ahead(frame) == ahead(frame.to_dict()) == want(BERLIN)


@pytest.mark.parametrize(("zone", "flags"), [(BERLIN, {"zone": "Europe/Berlin"}), (ZONES["fixed"], {})])
def test_the_times_of_a_file_keep_their_zone(zone, flags):
    pd.DataFrame({"ds": days(zone)[:28], "y": Y}).to_csv("sales.csv", index=False)
    assert ahead("sales.csv", **flags) == want(zone)


def test_times_without_a_zone_stay_on_the_wall_clock():
    hours = pd.date_range("2024-06-01", periods=33, freq="h")
    assert ahead(pd.DataFrame({"ds": hours[:28], "y": Y}), zone="Europe/Berlin") == [t.isoformat() for t in hours[28:]]


@pytest.fixture(scope="module")
def timed():
    with gpx.fit(tank(200, seed=0).assign(at=MINUTES), **TANK, **STRUCTURE) as fitted:
        yield fitted


@pytest.mark.parametrize(
    "table",
    [
        lambda frame: frame,
        lambda frame: frame.astype({"at": str}).rename(columns={"at": "AT"}),
        lambda frame: frame.set_index("at").rename_axis(None),
        lambda frame: frame.rename(columns={"at": "stamp"}).assign(exported=MINUTES[0]),
        lambda frame: as_polars(frame.rename(columns={"at": "stamp"})),
        lambda frame: frame.to_records(index=False).view(np.ndarray),
        lambda frame: frame.to_dict("list"),
    ],
)
def test_a_forecast_reads_the_times(table, timed, record):
    log = record.assign(at=MINUTES[:60])
    plain = timed.forecast(record[:20], record[20:25]).summary
    assert timed.forecast(table(log[:20]), table(log[20:25])).summary == plain
    holed = timed.forecast(table(log[:20].drop(index=[5, 6])), table(log[20:25]))
    assert "skip 2 steps" in str(holed.verdict)
    with pytest.raises(gpx.GpxError, match="plan does not follow the past"):
        timed.forecast(table(log[:20]), table(log[21:25]))
    with pytest.raises(gpx.GpxError, match=r"plans\[1\] does not follow the past"):
        timed.forecast_plans(table(log[:20]), [table(log[20:25]), table(log[19:25])])


def test_the_time_may_be_named_or_left_out(timed, record):
    past = record[:5].assign(stamp=MINUTES[4::-1].astype(str))
    with pytest.raises(gpx.GpxError, match="backwards"):
        timed.forecast(past, [0.5], time="stamp")
    with pytest.raises(gpx.UsageError, match="needs the time column 'stmp'"):
        timed.forecast(past, [0.5], time="stmp")
    unread = timed.forecast(past.rename(columns={"stamp": "at"}), [0.5], time="none")
    assert unread.summary == timed.forecast(record[:5], [0.5]).summary


def test_a_model_without_times_sees_a_gap_unless_it_was_told_to_read_none(model, log):
    past = log[:5].set_index(MINUTES[[0, 1, 2, 3, 9]])
    assert "skip 5 steps" in str(model.forecast(past, [0.5]).verdict)
    with gpx.fit(log, **TANK, **STRUCTURE, time="none") as timeless:
        assert "skip" not in str(timeless.forecast(past, [0.5]).verdict)


def test_the_index_places_the_past_of_a_series():
    index = pd.DatetimeIndex(days(BERLIN), name="day")
    with gpx.fit_series(pd.Series(Y, index[:28], name="y"), column="y") as model:
        newer = pd.Series([10.2, 10.6], index[29:31].rename("date"), name="y")
        frame = model.forecast(newer, horizon=2).frame
        pd.testing.assert_index_equal(frame.index, index[31:].rename("date"))
        np.testing.assert_array_equal(
            frame.y_mean, model.forecast([10.2, 10.6], first_row=29, horizon=2).frame["y_mean"]
        )
        with pytest.raises(gpx.UsageError, match=r"cannot follow \['promo'\]"):
            model.forecast(newer, {"promo": [1, 1]}, horizon=2)


def test_a_forecast_refuses_another_unit(log):
    with gpx.fit(log.rename(columns={"level": "level [m]"}), **TANK, **STRUCTURE) as model:
        model.forecast(log.rename(columns={"level": "Level (m)"}), [0.5])
        with pytest.raises(gpx.UsageError, match="is in 'ft', and the model's in 'm'"):
            model.forecast(log.rename(columns={"level": "level [ft]"}), [0.5])
