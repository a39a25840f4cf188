"""Ids come back as they went in, and each row belongs to the series that it names."""

import pickle

import numpy as np
import pandas as pd
import pytest
from support import as_polars, sales

import gpx

TEXTS = ["007", "7", "+7", "-north", "'-north", "'-7", "@south", "NA", "=1+1", "#1", "Total", " a,b ", "1e3"]
KINDS = {
    "pandas": lambda frame: frame,
    "polars": as_polars,
    "records": lambda frame: frame.to_records(index=False).view(np.ndarray),
    "dict": lambda frame: frame.to_dict("list"),
}


def ids_of(data, id="unique_id"):
    frame = gpx.forecast(data, column="y", time="ds", id=id, horizon=1).frame
    return np.asarray(frame["unique_id"], object).tolist()


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("ids", [TEXTS, [2**62 + 1, 2**62 + 2, -4]])
def test_ids_come_back_as_they_were(ids, kind):
    assert ids_of(KINDS[kind](sales(ids, months=14))) == ids


@pytest.mark.parametrize("ids", [[2**62 + 1, -4], ["1", "2"], pd.Categorical(["b", "a"])])
def test_ids_keep_their_type(ids):
    data = sales(ids, months=14)
    data["unique_id"] = data.unique_id.astype(pd.Series(ids).dtype)
    frame = gpx.forecast(data, column="y", time="ds", id="UNIQUE_ID", horizon=1).frame
    pd.testing.assert_series_equal(frame.unique_id, pd.Series(ids), check_names=False)


@pytest.mark.parametrize("ids", [[2**63 + 1, 2**63 + 2, -1], [7, "a"]])
def test_a_list_of_ids_is_not_given_one_type(ids):
    data = sales(range(len(ids)), months=14).to_dict("list")
    assert ids_of({**data, "unique_id": [ids[i] for i in data["unique_id"]]}) == ids


@pytest.mark.parametrize("id", ["unique_id", "Unique_ID", 1])
@pytest.mark.parametrize("ids", [["007", "+7", str(2**62 + 1)], ["-north", "'-north", "'-7", "@south"]])
def test_the_ids_of_a_file_are_its_text(ids, id):
    sales(ids, months=14).to_csv("sales.csv", index=False)
    assert ids_of("sales.csv", id) == ids


def test_the_experiments_of_a_file_are_its_text(model, record):
    record.assign(batch=["01"] * 30 + ["1"] * 30).to_csv("test.csv", index=False)
    assert set(model.simulate("test.csv", experiment="batch").frame["experiment"]) == {"01", "1"}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("null", [None, " "])
def test_a_null_id_never_continues_the_one_above(kind, null):
    data = sales(["a", "b"], months=14).astype({"unique_id": object})
    data.loc[data.index % 14 > 0, "unique_id"] = null  # A file may give its ids in this way.
    with pytest.raises(gpx.UsageError, match=r'^data row 1 has no id in column "unique_id"'):
        ids_of(KINDS[kind](data))


def test_a_series_that_fails_raises_an_error_with_the_result_of_the_others():
    data = sales(["a", "b"], months=30)
    with pytest.raises(gpx.PartialError) as raised:
        gpx.forecast(
            data.assign(y=data.y.mask(data.unique_id == "b")), column="y", id="unique_id", horizon=2, backtest=1
        )
    result = pickle.loads(pickle.dumps(raised.value)).result
    assert result.summary["failed"] == [{"id": "b", "error": 'data: column "y" holds no value'}]
    assert set(result.frame.unique_id) == set(result.table("components").unique_id) == {"a"}
    assert list(result.scores) == ["model", "seasonal_naive"]
    assert "Forecast 2 rows" in repr(result)


def test_an_error_has_no_result_if_every_series_fails():
    with pytest.raises(gpx.GpxError, match="holds no value") as raised:
        gpx.forecast(sales(["a", "b"]).assign(y=np.nan), column="y", id="unique_id", horizon=2)
    assert not isinstance(raised.value, gpx.PartialError)


@pytest.mark.parametrize("kind", ["pandas", "polars"])
def test_sums_agree_with_their_parts(kind):
    data = sales([1, 2, 3], months=14)
    data = KINDS[kind](data.assign(region=data.unique_id // 2, ds=np.tile(data.ds[:14], 3)))
    result = gpx.forecast(data, column="y", time="ds", id="unique_id", horizon=2, reconcile=["region"], samples=5)
    assert list(result.frame["unique_id"])[::2] == ["1", "2", "3", "total", "region=0", "region=1"]
    means = np.asarray(result.frame["y_mean"]).reshape(6, 2)
    np.testing.assert_allclose(means[5], means[1] + means[2])
    assert result.trajectories.shape == (2, 5, 6)
    np.testing.assert_allclose(result.trajectories[..., :3].sum(-1), result.trajectories[..., 3])
