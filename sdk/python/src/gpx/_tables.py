"""The caller's tables as columns, and results as tables of the same kind."""

import datetime
from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache
from typing import Any

import narwhals as nw
import numpy as np

from gpx._column import Column, Values

Frame = Any
"""A table of the caller's kind."""

INDEX_TIME = "time"  # the name of an index of times that has none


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
    def columns(self) -> dict[str, Column]:
        return {name: Column.of(values) for name, values in self.raw().items()}

    @property
    def clock(self) -> str | None:
        """The index, if that holds times."""
        return None

    def specimen(self, columns: bool) -> Frame:
        """Returns a table of this kind, with the types of its columns or with no columns."""
        return None

    def build(self, columns: Mapping[str, Values], rows: Values | slice | None = None) -> Frame:
        """Columns with the names of this table's get their types. rows are this table's, for the index."""
        result = np.empty(len(next(iter(columns.values()))), [(name, values.dtype) for name, values in columns.items()])
        for name, values in columns.items():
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

    def build(self, columns: Mapping[str, Values], rows: Values | slice | None = None) -> Frame:
        return dict(columns)


class _Frame(Table):
    def __init__(self, frame: nw.DataFrame[Any]) -> None:
        self.frame = frame

    def raw(self) -> Mapping[str, object]:
        return {series.name: series.to_native() for series in self.frame.iter_columns()}

    @cached_property
    def columns(self) -> dict[str, Column]:
        return {str(series.name): _column(series) for series in self.frame.iter_columns()}

    def specimen(self, columns: bool) -> Frame:
        return (self.frame.head(1) if columns else self.frame.select()).to_native()

    def build(self, columns: Mapping[str, Values], rows: Values | slice | None = None) -> Frame:
        labels = {name: values for name, values in columns.items() if _is_label(values)}
        typed: dict[str, Any] = {**columns, **{name: self.typed(name, values) for name, values in labels.items()}}
        return nw.from_dict(typed, backend=self.frame.implementation).to_native()

    def typed(self, name: str, values: Values) -> nw.Series[Any]:
        new = nw.new_series(
            name, values.tolist() if values.dtype == object else values, backend=self.frame.implementation
        )
        dtype = self.frame.schema.get(name)
        if isinstance(dtype, nw.Datetime) and dtype.time_zone:
            new = new.dt.replace_time_zone("UTC").dt.convert_time_zone(dtype.time_zone)
        return new if dtype is None else new.cast(dtype)


class _Pandas(Table):
    """The levels of an index count as columns, if they have names or hold times."""

    def __init__(self, native: Frame) -> None:
        self.pandas, self.native = nw.dependencies.get_pandas(), native
        self.index = native.index  # as it is now, whatever the caller does before reading a result

    def raw(self) -> Mapping[str, object]:
        return {str(name): values for name, values in self.native.items()}

    @cached_property
    def levels(self) -> dict[str, int]:
        index, taken, levels = self.index, set(map(str, self.native.columns)), {}
        for level, name in enumerate(index.names):
            if name is None and self.has_times(index.get_level_values(level)):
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

    def has_times(self, values: Any) -> bool:
        return values.dtype.kind == "M" or isinstance(values.dtype, self.pandas.PeriodDtype)

    @cached_property
    def columns(self) -> dict[str, Column]:
        def column(series: Any) -> Column:
            if isinstance(series.dtype, self.pandas.PeriodDtype):
                series = series.dt.to_timestamp()
            elif series.dtype == object and isinstance(next(iter(series.dropna()), None), datetime.date):
                series = self.pandas.to_datetime(series, errors="coerce")
            return _column(nw.from_native(series, series_only=True))

        return {name: column(series) for name, series in self.series.items()}

    @property
    def clock(self) -> str | None:
        return next((name for name in self.levels if self.has_times(self.series[name])), None)

    def specimen(self, columns: bool) -> Frame:
        return self.native.head(1).copy() if columns else self.pandas.DataFrame()

    def build(self, columns: Mapping[str, Values], rows: Values | slice | None = None) -> Frame:
        index = self.index
        own = None if rows is None else index[rows]
        if not any(map(_is_label, columns.values())):  # One block of numbers is several times as quick.
            frame = self.pandas.DataFrame(
                np.array(list(columns.values())).T, own, _heading(*columns).view(), copy=False
            )
        else:
            typed = {
                name: self.typed(name, values) if _is_label(values) else values for name, values in columns.items()
            }
            frame = self.pandas.DataFrame(typed, own)
        if rows is not None:
            repeated = [name for name in self.levels if name in columns]
            return frame.drop(columns=repeated) if repeated else frame
        if found := {name: level for name, level in self.levels.items() if name in columns}:
            return frame.set_index(list(found)).rename_axis([index.names[level] for level in found.values()])
        return frame

    def typed(self, name: str, values: Values) -> Any:
        if name not in self.series:
            return values
        new, dtype = self.pandas.Series(values), self.series[name].dtype
        if isinstance(dtype, self.pandas.DatetimeTZDtype):
            new = new.dt.tz_localize("UTC")
        elif isinstance(dtype, self.pandas.CategoricalDtype) and not new.isin(dtype.categories).all():
            return values
        return new.astype(dtype).array


@lru_cache
def _heading(*names: str) -> Any:
    return nw.dependencies.get_pandas().Index(names)


def _is_label(values: Values) -> bool:
    return values.dtype != np.float64


def _column(series: nw.Series[Any]) -> Column:
    dtype = series.dtype
    if isinstance(dtype, nw.Datetime) and dtype.time_zone:
        utc = series.dt.convert_time_zone("UTC").dt.replace_time_zone(None).to_numpy()
        return Column(utc, series.dt.replace_time_zone(None).to_numpy() - utc, dtype.time_zone)
    if (
        dtype.is_float()
        or isinstance(dtype, nw.Datetime | nw.Date | nw.Duration)
        or (dtype.is_integer() and not series.null_count())
    ):
        return Column(series.to_numpy())
    return Column(np.fromiter(series.to_list(), object, len(series)))
