import numpy as np
import pandas as pd
import pytest
from support import PLUGINS

import gpx


@pytest.fixture
def star():
    random = np.random.default_rng(0)
    day = random.uniform(0, 40, 60)
    return pd.DataFrame({"day": day, "mag": np.sin(2 * np.pi * day / 0.7) + 0.05 * random.normal(size=60)})


def test_period_and_smooth_take_rows_in_any_order(star):
    found = gpx.period(star, time="day", column="mag", between=(0.2, None)).frame
    assert found.period[0] == pytest.approx(0.7, abs=1e-3)
    star.index += 100
    holed = star.assign(mag=star.mag.mask(star.index == 105))
    smooth = gpx.smooth(holed, time="day", column="mag", between=(0.2, 2)).frame
    pd.testing.assert_series_equal(smooth.mag_mean, star.mag, atol=0.2, check_names=False)


def test_a_stream_is_a_past_that_grows(model, log, record):
    plan = pd.DataFrame({"valve": [0.5] * 3})
    with model.stream() as stream:
        assert stream.append(record[:59]).surprise["level"].shape == (59,)
        reply = stream.append(record[59:], plan)
        pd.testing.assert_frame_equal(reply.frame, model.forecast(pd.concat([log, record]), plan).frame)
        assert stream.rows == 60
        model.close()
        with pytest.raises(gpx.GpxError, match="has 0 rows, not 60"):
            stream.forecast(plan)


def test_a_model_in_python_has_every_capability_of_signals(star):
    report = repr(gpx.run("plugin check", PLUGINS / "wave/gpx-series-wave"))
    assert "uneven times, memory, period" in report
    assert "smoothing" in report
    assert " passes" in report
    smooth = gpx.smooth(star, time="day", column="mag", series="wave", plugin_dir=PLUGINS / "wave").frame
    np.testing.assert_allclose(smooth.period, 0.7, atol=0.01)
