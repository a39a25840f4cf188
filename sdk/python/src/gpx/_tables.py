"""The caller's tables as columns, and results as tables of the same kind."""

import itertools
import re
from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache
from typing import Any

import narwhals as nw
import numpy as np

from gpx import _zones
from gpx._column import Column, Values, holds_dates

Frame = Any
"""A table of the caller's kind."""

INDEX_TIME = "time"  # the name of an index of times that has none
UNIT = re.compile(r"\s*[\[(](.*)[\])]\s*$")


def table_of(data: object, names: Sequence[str] = ()) -> "Table | None":
    """Returns nothing for what is no table, such as a path. names are for the columns of a plain array."""
    if isinstance(data, np.ndarray):
        return _Array(data, names)
    if isinstance(data, Mapping):
        return _Dict(data)
    if nw.dependencies.is_pandas_dataframe(data):
        return _Pandas(data)
    if nw.dependencies.is_pandas_series(data):
        return _Pandas(data.to_frame())
    frame: object = nw.from_native(data, allow_series=True, pass_through=True)
    if isinstance(frame, nw.Series):
        frame = frame.to_frame()
    elif isinstance(frame, nw.LazyFrame):
        frame = frame.collect()
    return _Frame(frame) if isinstance(frame, nw.DataFrame) else None


class Table:
    """This kind, which stands for a file or for no data, gives results as NumPy structured arrays."""

    def raw(self) -> Mapping[str, object]:
        """Returns what `numpy.asarray` makes a column of, by name."""
        return {}

    @cached_property
    def series(self) -> Mapping[str, object]:
        """Has what `raw` has, and the levels of an index that count as columns."""
        return self.raw()

    @cached_property
    def columns(self) -> dict[str, Column]:
        return {name: column_of(values) for name, values in self.series.items()}

    def match(self, name: str) -> list[str]:
        """Returns the columns that a name stands for in a file: in any letter case, with a unit or without."""
        if name in self.series:
            return [name]
        return [own for own in self.series if name.casefold() in (own.casefold(), UNIT.sub("", own).casefold())]

    def source(self, heading: str) -> str | None:
        """Returns the column that a result repeats under a heading. `row` is always gpx's own count."""
        alike = self.match(heading)
        return alike[0] if len(alike) == 1 and heading != "row" else None

    def find(self, name: object) -> str | None:
        """Returns the one column that a flag gives, by name or by number from 1."""
        if name is None:
            return None
        if alike := self.match(str(name)):
            return alike[0] if len(alike) == 1 else None
        return {str(j): own for j, own in enumerate(self.series, 1)}.get(str(name))

    @property
    def clock(self) -> str | None:
        """The index, if that holds times."""
        return None

    def specimen(self, columns: bool) -> Frame:
        """Returns a table of this kind, with the types of its columns or with no columns."""
        return None

    def build(self, columns: Mapping[str, Column], rows: Values | slice | None = None) -> Frame:
        """Columns with the names of this table's get their types. rows are this table's, for the index."""
        arrays = {name: column.array() for name, column in columns.items()}
        result = np.empty(len(next(iter(arrays.values()))), [(name, values.dtype) for name, values in arrays.items()])
        for name, values in arrays.items():
            result[name] = values
        return result


class _Array(Table):
    def __init__(self, array: Values, names: Sequence[str]) -> None:
        if array.ndim not in (1, 2):
            raise ValueError(f"an array of data has a row for each sample, not the shape {array.shape}")
        self.array, self.names = array, names

    def raw(self) -> Mapping[str, object]:
        if self.array.dtype.names:
            return {name: self.array[name] for name in self.array.dtype.names}
        columns = [self.array] if self.array.ndim == 1 else list(self.array.T)
        numbers = [str(j) for j in range(len(columns))]
        # A model that was fitted on a plain array names its columns by their numbers there.
        numbered = set(self.names) <= set(numbers)
        if not numbered and len(columns) > len(self.names):
            raise ValueError(f"the array has {len(columns)} columns, which stand for {list(self.names)}; give names")
        return dict(zip(numbers if numbered else self.names, columns, strict=False))


class _Dict(Table):
    def __init__(self, data: Mapping[object, object]) -> None:
        self.data = data

    def raw(self) -> Mapping[str, object]:
        return {str(name): values for name, values in self.data.items()}

    def specimen(self, columns: bool) -> Frame:
        return {}

    def build(self, columns: Mapping[str, Column], rows: Values | slice | None = None) -> Frame:
        return {name: column.array() for name, column in columns.items()}


class _Frame(Table):
    def __init__(self, frame: nw.DataFrame[Any]) -> None:
        self.frame = frame

    def raw(self) -> Mapping[str, object]:
        return {series.name: series.to_native() for series in self.frame.iter_columns()}

    def specimen(self, columns: bool) -> Frame:
        return (self.frame.head(1) if columns else self.frame.select()).to_native()

    def build(self, columns: Mapping[str, Column], rows: Values | slice | None = None) -> Frame:
        typed: dict[str, Any] = {name: self.typed(name, c) if _is_label(c) else c.values for name, c in columns.items()}
        return nw.from_dict(typed, backend=self.frame.implementation).to_native()

    def typed(self, name: str, column: Column) -> nw.Series[Any]:
        dtype, backend = self.frame.schema.get(self.source(name) or ""), self.frame.implementation
        if isinstance(dtype, nw.Datetime) and dtype.time_zone:
            utc = nw.new_series(name, column.values, backend=backend).dt.replace_time_zone("UTC")
            return utc.dt.convert_time_zone(dtype.time_zone).cast(dtype)
        values = column.array()
        new = nw.new_series(name, values.tolist() if values.dtype == object else values, backend=backend)
        if dtype is None or (dtype.is_numeric() and new.dtype == nw.String):  # as the ids of sums are
            return new
        if isinstance(dtype, nw.Enum) and not new.drop_nulls().is_in(dtype.categories).all():
            return new
        return new.cast(dtype)


class _Pandas(Table):
    """The levels of an index count as columns, if they have names or hold times."""

    def __init__(self, native: Frame) -> None:
        self.native = native
        self.index = native.index  # as it is now, whatever the caller does before reading a result

    @property
    def pandas(self) -> Any:
        return nw.dependencies.get_pandas()

    def raw(self) -> Mapping[str, object]:
        return {str(name): values for name, values in self.native.items()}

    @cached_property
    def levels(self) -> dict[str, int]:
        index, taken, levels = self.index, set(map(str, self.native.columns)), {}
        for level, name in enumerate(index.names):
            if name is None and has_times(index.get_level_values(level)):
                name = INDEX_TIME
                while name in taken:
                    name += "_"
            if name is not None and str(name) not in taken:
                levels[str(name)] = level
        return levels

    @cached_property
    def series(self) -> dict[str, Any]:
        index = self.index
        return {
            **self.raw(),
            **{name: self.pandas.Series(index.get_level_values(i)) for name, i in self.levels.items()},
        }

    @property
    def clock(self) -> str | None:
        return next((name for name in self.levels if has_times(self.series[name])), None)

    def specimen(self, columns: bool) -> Frame:
        return self.native.head(1).copy() if columns else self.pandas.DataFrame()

    def build(self, columns: Mapping[str, Column], rows: Values | slice | None = None) -> Frame:
        index = self.index
        own = None if rows is None else index[rows]
        if not any(map(_is_label, columns.values())):  # One block of numbers is several times as quick.
            block = np.array([column.values for column in columns.values()]).T
            frame = self.pandas.DataFrame(block, own, _heading(*columns).view(), copy=False)
        else:
            typed = {name: self.typed(name, c) if _is_label(c) else c.values for name, c in columns.items()}
            frame = self.pandas.DataFrame(typed)
            if own is not None:
                frame.index = own
        if rows is not None:
            repeated = [name for name in self.levels if name in columns]
            return frame.drop(columns=repeated) if repeated else frame
        if found := {name: level for name, level in self.levels.items() if name in columns}:
            return frame.set_index(list(found)).rename_axis([index.names[level] for level in found.values()])
        return frame

    def typed(self, name: str, column: Column) -> Any:
        if (own := self.source(name)) is None:
            return column.array()
        dtype = self.series[own].dtype
        if isinstance(dtype, self.pandas.DatetimeTZDtype):
            return self.pandas.Series(column.values).dt.tz_localize("UTC").astype(dtype)
        values = column.array()
        new = self.pandas.Series(values, dtype=object if dtype == np.dtype(object) else None)
        if isinstance(dtype, self.pandas.CategoricalDtype) and not new.isin(dtype.categories).all():
            return values
        if dtype.kind in "biuf" and self.pandas.api.types.is_string_dtype(new):  # as the ids of sums are
            return values
        return new.astype(dtype)


@lru_cache
def _heading(*names: str) -> Any:
    return nw.dependencies.get_pandas().Index(names)


def _is_label(column: Column) -> bool:
    return column.values.dtype != np.float64


def has_times(values: Any) -> bool:
    """Says whether a column's type is one of times, without converting it."""
    kind = getattr(getattr(values, "dtype", None), "kind", None)
    if kind is not None and kind != "O":
        return bool(kind == "M")
    if _is_period(values):
        return True
    if kind is None and not isinstance(values, Sequence):
        series = nw.from_native(values, series_only=True, pass_through=True)
        return isinstance(series, nw.Series) and isinstance(series.dtype, nw.Datetime | nw.Date)
    return holds_dates(np.fromiter(itertools.islice(values, 1), object))


def _is_period(values: Any) -> bool:
    pandas = nw.dependencies.get_pandas()
    return pandas is not None and isinstance(getattr(values, "dtype", None), pandas.PeriodDtype)


def column_of(values: Any) -> Column:
    """Takes a column of any library."""
    if nw.dependencies.is_pandas_index(values):
        values = values.to_series()
    if _is_period(values):
        values = nw.dependencies.get_pandas().Series(values).dt.to_timestamp()
    if zone := getattr(getattr(values, "dtype", None), "tz", None):  # narwhals knows a zone of pandas only as text.
        times = nw.dependencies.get_pandas().DatetimeIndex(values)
        utc = times.tz_convert(None).to_numpy()
        return Column(utc, times.tz_localize(None).to_numpy() - utc, zone)
    series = nw.from_native(values, series_only=True, pass_through=True)
    return _column(series) if isinstance(series, nw.Series) else Column.of(values)


def _column(series: nw.Series[Any]) -> Column:
    dtype = series.dtype
    if isinstance(dtype, nw.Datetime) and dtype.time_zone:
        utc = series.dt.convert_time_zone("UTC").dt.replace_time_zone(None).to_numpy()
        return Column(utc, series.dt.replace_time_zone(None).to_numpy() - utc, _zones.named(dtype.time_zone))
    if (
        dtype.is_float()
        or isinstance(dtype, nw.Datetime | nw.Date | nw.Duration)
        or (dtype.is_integer() and dtype not in (nw.Int128, nw.UInt128) and not series.null_count())
    ):
        return Column.of(series.to_numpy())
    return Column.of(np.fromiter(series.to_list(), object, len(series)))
