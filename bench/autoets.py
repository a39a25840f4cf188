"""Prints the CPU time of statsforecast's AutoETS on M3 monthly, as JSON: python autoets.py FILE

It fits every 14th series, and times only the fits and their forecasts.
"""

import json
import sys
import time

import pandas as pd
from statsforecast.models import AutoETS

SEASON, HORIZON, STRIDE = 12, 18, 14


def main(path: str) -> None:
    series = [y.to_numpy(float) for _, y in pd.read_csv(path).groupby("unique_id", sort=False)["y"]][::STRIDE]
    model = AutoETS(SEASON)
    model.forecast(series[0], HORIZON, level=[95])  # The first call compiles.
    start = time.process_time()
    for y in series:
        model.forecast(y, HORIZON, level=[95])
    print(json.dumps({"seconds_per_series": (time.process_time() - start) / len(series)}))


if __name__ == "__main__":
    main(sys.argv[1])
