"""Writes the Parquet files in this folder with pyarrow."""

import json
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq

midnights = [datetime(2024, 3, day, hour, tzinfo=UTC) for day, hour in [(29, 23), (30, 23), (31, 22)]]
types = pa.table(
    {
        "local": pa.array(midnights, pa.timestamp("ns", "UTC")),
        "naive": pa.array([datetime(2024, 3, 1, 8, 0, i, 250_000) for i in range(3)], pa.timestamp("ms")),
        "day": [date(1969, 12, 31) + timedelta(i) for i in range(3)],
        "clock": [time(8, 0, i, 500_000) for i in range(3)],
        "double": [0.1, None, float("nan")],
        "single": pa.array([0.5, 1.5, 2.5], pa.float32()),
        "small": pa.array([-1, None, 3], pa.int8()),
        "huge": pa.array([1, 2, 2**63], pa.uint64()),
        "flag": [True, False, None],
        "money": [Decimal("-1.25"), Decimal("0.10"), Decimal("1234.56")],
        "text": ["1.5", None, "3"],
        "run": [{"u": 7}, None, {"u": 9}],
        "list": [[1], [], [2, 3]],
    }
)
pandas = {"columns": [{"field_name": "local", "metadata": {"timezone": "Europe/Berlin"}}]}
with pq.ParquetWriter("types.parquet", types.schema, store_schema=False, write_statistics=False) as writer:
    writer.write_table(types)
    writer.add_key_value_metadata({"pandas": json.dumps(pandas)})

hours = pa.table(
    {"stamp": [datetime(2024, 3, 1) + timedelta(hours=i) for i in range(300)], "y": [i % 7 for i in range(300)]}
)
pq.write_table(hours, "spark.parquet", flavor="spark", compression="zstd", row_group_size=130, data_page_version="2.0")
pq.write_table(pa.table({"y": [1, 2]}), "lz4.parquet", compression="lz4", store_schema=False)
