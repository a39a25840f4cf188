"""Writes the Parquet files in this folder. It needs pyarrow, pandas, polars, fastparquet and duckdb."""

import json
import shutil
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from pathlib import Path
from uuid import UUID

import duckdb
import pandas as pd
import polars as pl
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


def write(name: str, columns: dict[str, object], notes: dict[str, str] | None = None, **options: object) -> None:
    """Writes a file without Arrow's schema."""
    table = pa.table(columns)
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    with pq.ParquetWriter(name, table.schema, store_schema=False, write_statistics=False, **options) as writer:
        writer.write_table(table)
        writer.add_key_value_metadata(notes or {})


codecs = {name: name for name in ["none", "snappy", "gzip", "brotli", "zstd", "lz4"]}
for version in "12":
    columns = {name: [1.5, None, 3.5] * 20 for name in codecs}
    write(f"codecs_v{version}.parquet", columns, compression=codecs, data_page_version=f"{version}.0")

uuids = [UUID("00112233-4455-6677-8899-aabbccddeeff").bytes, UUID(int=1).bytes]
ids = {
    "signed": [-(2**53) - 1, -(2**53)],
    "unsigned": pa.array([2**64 - 1, 2**64 - 2], pa.uint64()),
    "long": pa.array([10**30 + 1, 10**30 + 2], pa.decimal128(38, 0)),
    "short": pa.array([Decimal("-0.05"), Decimal("1.10")], pa.decimal128(5, 2)),
    "uuid": pa.array(uuids, pa.uuid()),
    "bytes": [b"\xff ", b"\xff\t"],
    "category": pa.array(["b", "a"]).dictionary_encode(),
    "y": [1, 2],
}
write("ids.parquet", ids, store_decimal_as_integer=True)

# The clocks of Berlin go back at 01:00 UTC on this day, and those of New York a week later.
autumn = pl.Series([datetime(2024, 10, 27, tzinfo=UTC) + timedelta(minutes=30 * i) for i in range(3)])
days = pl.Series([datetime(2024, 11, day) for day in (1, 2, 3)])
pl.DataFrame(
    {
        "repeated": autumn.dt.convert_time_zone("Europe/Berlin"),
        "eastern": days.dt.replace_time_zone("US/Eastern"),
        "ms": pl.Series([0, 1500, 3000], dtype=pl.Duration("ms")),
        "wide": pl.Series([-1, 2**100, 2**100 + 1], dtype=pl.Int128),
        "y": [1, 2, 3],
    }
).with_columns(run=pl.struct("eastern")).write_parquet("polars.parquet", statistics=False)

# Spark's layout: INT96 without a zone, and intervals that only its own schema marks.
spark = {"fields": [{"name": "took", "type": "interval day to second"}, {"name": "age", "type": "interval year"}]}
write(
    "instants.parquet",
    {"at": midnights, "took": [0, 1_500_000, 3_000_000], "age": pa.array([0, 12, 24], pa.int32())},
    {"org.apache.spark.sql.parquet.row.metadata": json.dumps(spark)},
    use_deprecated_int96_timestamps=True,
)

# Each column of periods has a twin with the starts that pandas gives them.
periods = {}
for frequency in ["Y", "Y-JUN", "Q", "Q-JAN", "M", "2M", "W", "W-WED", "B", "D", "h", "15min", "s", "ms"]:
    index = pd.period_range("1969-12-31 23:00", periods=2, freq=frequency)
    periods |= {frequency: index, f"start of {frequency}": index.start_time}
pq.write_table(
    pa.Table.from_pandas(pd.DataFrame(periods)).replace_schema_metadata(), "periods.parquet", write_statistics=False
)

seconds = pd.to_timedelta([0, 90, 180], unit="s")
durations = pd.DataFrame({unit: seconds.as_unit(unit) for unit in ["s", "ms", "us", "ns"]})
durations.set_axis(pd.RangeIndex(1990, 1981, -3, name="year")).to_parquet("durations.parquet")
indexed = pd.DataFrame(
    {"due": pd.date_range("2030-01-01", periods=3), "took": seconds.as_unit("ns")},
    pd.date_range("2024-03-29", periods=3, tz="Europe/Berlin"),
)
indexed.to_parquet("indexed.parquet")
indexed.to_parquet("fastparquet.parquet", engine="fastparquet")
duckdb.sql("copy (select to_days(1) + to_milliseconds(1500) as took) to 'duckdb.parquet'")

# Each column of notes unpacks to 24 MiB: from one page, from what it shares with the one before, or from a dictionary.
notes = ["x" * (1 << 19)] * 48
write(
    "notes.parquet",
    {"plain": notes, "prefixed": notes, "shared": notes, "day": hours["stamp"][:48], "y": range(48)},
    compression="zstd",
    use_dictionary=["shared"],
    column_encoding={"prefixed": "DELTA_BYTE_ARRAY"},
    data_page_size=1 << 30,
)
write("zeros.parquet", {"y": [0] * 1_000_000, "tag": ["a"] * 1_000_000}, compression="zstd")

shutil.rmtree("shops", ignore_errors=True)
write("shops/shop=a%2Fb+c/month=2/part-0.parquet", {"u": [1], "y": [10]})
write("shops/shop=a%2Fb+c/month=10/part-0.parquet", {"y": [20.5], "u": [2], "month": [10]})
write("shops/shop=north/month=__HIVE_DEFAULT_PARTITION__/000000_0", {"y": [30, 40], "u": pa.nulls(2), "late": [7, 8]})
write("shops/_temporary/part-0.parquet", {"u": [0], "y": [0]})
write("shops/.part-0.parquet", {"u": [0], "y": [0]})
Path("shops/_SUCCESS").touch()
Path("shops/README").write_text("Written by make.py.\n")

berlin = {"pandas": json.dumps(pandas)}
for day in (29, 30):
    write(f"days/local=2024-03-{day}%2023%3A00%3A00.000000Z/part-0.parquet", {"y": [day]}, berlin)
