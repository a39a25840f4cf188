"""The caller's tables as the past and the plans of a request to `gpx serve`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from gpx._call import listed
from gpx._column import floats
from gpx._errors import UsageError
from gpx._program import Json
from gpx._tables import UNIT, Table, column_of, has_times, table_of

ANY_TIME = "time"  # the column in which serve takes times that have no single name in the model


def as_table(data: object, key: str, names: Sequence[str]) -> Table:
    if (table := table_of(np.asarray(data) if isinstance(data, list | tuple) else data, names)) is None:
        raise TypeError(f"{key} is a frame, an array or a dict of columns, not {type(data).__name__}")
    return table


@dataclass(frozen=True)
class Shape:
    """The columns that a model takes."""

    inputs: list[str]
    outputs: list[str]
    lag: int
    time: list[str] | None  # None if it has no times of its own, and empty if it takes none
    units: Mapping[str, str]

    @staticmethod
    def of(about: Json) -> "Shape":
        return Shape(about["inputs"] or [], about["outputs"], about["lag"], about.get("time"), about.get("units", {}))

    def past(self, table: Table, key: str, time: object) -> Json:
        times = self._time_columns(table, time)
        if times is None:
            raise UsageError(f"{key} needs the time column {time!r}, and has {list(table.series)}")
        return _times(table, times) | self._signals(table, key, self.inputs + self.outputs)

    def plan(self, table: Table, key: str, time: object) -> Json:
        times = self._time_columns(table, time) or {}
        if not self.inputs:  # With inputs, a misspelt one shows as a missing one.
            known = {*times.values(), *(own for name in self.outputs + (self.time or []) for own in table.match(name))}
            if unread := [name for name in table.raw() if name not in known]:
                raise UsageError(f"the model has no input, so it cannot follow {unread} in {key}; give horizon instead")
        return _times(table, times) | self._signals(table, key, self.inputs)

    def _signals(self, table: Table, key: str, names: Sequence[str]) -> dict[str, list[float | None]]:
        columns = {}
        for name in names:
            alike = table.match(name)
            if len(alike) != 1:
                raise UsageError(f"{key} needs one column {name!r}, and has {list(table.series)}")
            unit, own = UNIT.search(alike[0].removeprefix(name)), self.units.get(name)
            if unit and own and unit[1] != own:
                raise UsageError(f"{key}, column {name!r} is in {unit[1]!r}, and the model's in {own!r}; convert it")
            columns[name] = _numbers(table.series[alike[0]], key, name)
        return columns

    def _time_columns(self, table: Table, asked: object) -> dict[str, str] | None:
        """Returns the table's columns of times by their names in a request, or None if it lacks those asked for."""
        given = listed(asked)
        if self.time == [] or [name.casefold() for name in given] == ["none"]:
            return {}
        found = [own for name in given or self.time or () if (own := table.find(name))]
        if len(found) < len(given):
            return None
        if self.time and len(found) == len(self.time):
            return dict(zip(self.time, found, strict=True))
        if len(given) > 1:
            raise UsageError(f"time names {len(given)} columns, and the model takes {self.time or [ANY_TIME]}")
        own = found[0] if given else self._evident_time(table)
        name = self.time[0] if self.time and len(self.time) == 1 else ANY_TIME
        return {name: own} if own else {}

    def _evident_time(self, table: Table) -> str | None:
        """As in a file, that is the one column of dates, unless it never changes and so is the date of an export."""
        if table.clock:
            return table.clock
        signals = self.inputs + self.outputs
        dated = [name for name, values in table.series.items() if name not in signals and has_times(values)]
        changing = [name for name in dated if _changes(table.series[name])]
        return changing[0] if len(changing) == 1 else None


def _changes(values: object) -> bool:
    """A single row counts as changing, since nothing speaks against it."""
    times = column_of(values).values
    return len(times) == 1 or bool((times[1:] != times[:-1]).any())


def _times(table: Table, columns: Mapping[str, str]) -> dict[str, list[str]]:
    return {name: column_of(table.series[own]).texts() for name, own in columns.items()}


def _numbers(column: object, key: str, name: str) -> list[float | None]:
    try:
        values = floats(column)
    except ValueError as error:
        raise UsageError(f"{key}, column {name!r}: {error}") from None
    if np.isfinite(values).all():
        return list(values.tolist())
    if np.isinf(values).any():
        raise UsageError(f"{key} row {np.isinf(values).argmax()}, column {name!r}: the value is infinite")
    return [None if v != v else v for v in values.tolist()]
