"""Each kind of table goes in, and the same kind comes out."""

import datetime
import decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest
from support import STRUCTURE, cli, read, sales

import gpx
from gpx._column import Column, numbers

HOURS = pd.date_range("2024-10-26 12:00", periods=60, freq="h", tz="Europe/Berlin")  # Summer time ends among them.


def test_numbers_cross_without_loss():
    values = np.random.default_rng(0).integers(0, 2**63, 10_000).view(float)
    for kept in values[np.isfinite(values)], np.random.default_rng(0).random(100, np.float32):
        for column in kept, np.array(list(kept), object):
            np.testing.assert_array_equal(numbers(Column(column).texts()), kept.astype(float))


@pytest.mark.parametrize(
    "convert",
    [
        lambda frame: pl.DataFrame(frame.to_dict("list")),
        lambda frame: frame.to_records(index=False).view(np.ndarray),
        lambda frame: frame.to_numpy(),
        lambda frame: frame.to_dict("list"),
    ],
)
def test_the_same_kind_comes_out(convert, model, record):
    data = convert(record)
    for result, want in (
        (model.simulate(data), model.simulate(record)),
        (model.forecast(data, convert(record[["valve"]])), model.forecast(record, record)),
    ):
        assert type(result.frame) is type(data)
        np.testing.assert_array_equal(result.frame["level_mean"], want.frame.level_mean)


def test_a_plain_array_has_numbers_or_names_for_columns(model, log):
    array, want = log[["level", "valve"]].to_numpy(), model.predict(log).frame.level_mean
    numbered = gpx.fit(array, inputs=[1], outputs=[0], **STRUCTURE)
    np.testing.assert_array_equal(numbered.predict(array).frame["0_mean"], want)
    np.testing.assert_array_equal(model.predict(array, names=["level", "valve"]).frame["level_mean"], want)
    with pytest.raises(ValueError, match="give names"):
        model.predict(np.ones((9, 3)))


@pytest.mark.parametrize(
    "index",
    [
        HOURS,
        HOURS.tz_convert(datetime.timezone(datetime.timedelta(hours=-3, minutes=-30))).rename("at"),
        pd.date_range("2024-01-01", periods=60, freq="250us"),
        pd.period_range("2020Q1", periods=60, freq="Q"),
        pd.Index([f"r{i}" for i in range(60)]),
        pd.RangeIndex(500, 380, -2),
        pd.MultiIndex.from_arrays([["a"] * 60, HOURS], names=["site", "at"]),
    ],
)
def test_a_result_has_the_callers_index(index, model, record):
    frame = model.simulate(record.set_index(index), init=10).frame
    pd.testing.assert_index_equal(frame.index, index[10:])
    np.testing.assert_array_equal(frame.level_mean, model.simulate(record, init=10).frame.level_mean)
    assert list(frame.columns[:2]) == ["row", "level_mean"]


def test_resampled_rows_have_their_own_times(model, record, caplog):
    frame = model.simulate(record.set_index(HOURS), resample="2h").frame
    pd.testing.assert_index_equal(frame.index, HOURS[2::2])
    assert "the time is taken" not in caplog.text


def test_a_time_column_keeps_its_zone(model, record):
    pd.testing.assert_series_equal(
        model.simulate(record.assign(at=HOURS)).frame["at"], record.assign(at=HOURS)["at"][1:]
    )
    polars = pl.DataFrame({**record.to_dict("list"), "at": HOURS.to_pydatetime().tolist()})
    assert model.simulate(polars).frame["at"].equals(polars["at"][1:], check_dtypes=True)


def test_every_spelling_of_a_missing_value_is_a_gap(model, record):
    gaps = np.isin(np.arange(60), [5, 20, 59])
    want = model.predict(record.assign(level=record.level.mask(gaps))).frame.level_mean
    ahead = model.forecast(record.assign(level=record.level.mask(gaps)), [0.5]).summary
    assert ahead != model.forecast(record, [0.5]).summary
    objects = record.level.astype(object)
    objects[[5, 20, 59]] = [None, pd.NA, "N/A"]
    for data in (
        record.assign(level=objects),
        record.assign(level=record.level.astype("Float64").mask(gaps)),
        pl.DataFrame({"valve": record.valve.tolist(), "level": np.where(gaps, None, record.level).tolist()}),
        {"valve": record.valve, "level": np.ma.array(record.level, mask=gaps)},
    ):
        np.testing.assert_array_equal(model.predict(data).frame["level_mean"], want)
        assert model.forecast(data, [0.5]).summary == ahead


def test_unused_columns_are_ignored(model, record):
    random = np.random.default_rng(0)
    unused = {
        "note": ["# no comment", "NaN", 'a "b",\nc'] * 20,
        "things": [[1, 2], {"a": 1}, np.ones(3), decimal.Decimal(1), b"\xff", None] * 10,
        "infinite": np.inf,
        "complex": 1j,
        "edited": pd.to_datetime(random.integers(0, 10**9, 60), unit="s"),
        "row": 7,
    }
    cluttered = pd.concat([pd.DataFrame(unused), record], axis=1).set_index(HOURS)
    np.testing.assert_array_equal(model.simulate(cluttered).frame.level_mean, model.simulate(record).frame.level_mean)


def test_experiments_come_as_a_list_or_a_column(model, record):
    listed = model.simulate([record[:30], record[30:]]).frame
    marked = model.simulate(record.assign(batch=[7] * 30 + [-3] * 30), experiment="batch").frame
    np.testing.assert_array_equal(listed.level_mean, marked.level_mean)
    assert listed.experiment.unique().tolist() == ["data[0]", "data[1]"]
    assert marked.experiment.unique().tolist() == [7, -3]


def test_a_collection_has_the_numbers_of_the_command_line():
    data = sales(["north", "south", "007"])
    data.to_csv("sales.csv", index=False)
    flags = "--column=y", "--time=ds", "--id=unique_id", "--horizon=6"
    cli("forecast", "sales.csv", *flags, "-o", "ahead.csv", "--components", "parts.csv")
    result = gpx.forecast(data, column="y", time="ds", id="unique_id", horizon=6)
    for frame, path in (result.frame, "ahead.csv"), (result.table("components"), "parts.csv"):
        want = read(path, dtype={"unique_id": str}, parse_dates=["ds"])
        pd.testing.assert_frame_equal(frame, want, check_exact=True, check_dtype=False)
    assert result.frame.ds.dtype == data.ds.dtype


def test_polars_series_keep_their_dates_and_ids():
    data = pl.DataFrame(sales([3, 1], months=14).to_dict("list")).cast({"ds": pl.Date, "unique_id": pl.UInt8})
    frame = gpx.forecast(data, column="y", id="unique_id", horizon=1).frame
    assert frame.select("unique_id", "ds").rows() == [(3, datetime.date(2020, 3, 1)), (1, datetime.date(2020, 4, 1))]
    assert frame.schema["unique_id"] == pl.UInt8


@pytest.mark.parametrize(
    "index",
    [
        pd.date_range("2024-03-01", periods=33, tz="Europe/Berlin", name="day"),  # Summer time starts in the forecast.
        pd.date_range("2020-01-31", periods=33, freq="ME"),
        pd.period_range("2020-01", periods=33, freq="M"),
    ],
)
def test_a_forecast_continues_the_index(index):
    series = pd.Series(10 + np.random.default_rng(0).random(28), index[:28], name="y")
    frame = gpx.forecast(series, column="y", horizon=5).frame
    pd.testing.assert_index_equal(frame.index, index[28:])
    model = gpx.fit_series(series, column="y")
    kept = model.forecast(horizon=5).frame
    pd.testing.assert_frame_equal(kept, frame[kept.columns], check_exact=True)
    pd.testing.assert_index_equal(
        model.forecast(kept.y_mean[:2].rename("y"), first_row=28, horizon=3).frame.index, index[30:]
    )
