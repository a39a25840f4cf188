"""A column's values as the text that gpx reads and writes, without loss."""

import contextlib
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo
from typing import Any

import numpy as np
from numpy.typing import NDArray

Values = NDArray[Any]
Floats = NDArray[np.float64]

DATE = re.compile(r"(\d{4}-\d\d(?:-\d\d(?:[T ][\d:.]+)?)?)(?:(Z)|([+-])(\d\d):(\d\d))?")
GAP_WORDS = frozenset(["", "na", "n/a", "#n/a"])
EXACT_IN_A_FLOAT = 2**53


@dataclass(frozen=True)
class Column:
    values: Values  # Times with a zone are in UTC.
    offsets: Values | None = None  # of those times' wall clock
    zone: tzinfo | None = None  # None if they have only offsets
    boxed: bool = False  # The caller has these times as Python's dates or datetimes.

    @staticmethod
    def of(values: object) -> "Column":
        """Takes a NumPy array, or what NumPy makes one of."""
        array = np.asarray(values)
        if isinstance(values, np.ma.MaskedArray) and values.mask.any():
            array = np.where(np.ma.getmaskarray(values), None, array.astype(object))  # type: ignore[call-overload]
        if array.ndim != 1:
            raise ValueError(f"a column has one dimension, not the shape {array.shape}")
        if isinstance(values, list | tuple) and _is_lossy(array):
            array = np.fromiter(values, object, len(values))
        return _unboxed(array) if holds_dates(array) else Column(array)

    @property
    def is_time(self) -> bool:
        return self.values.dtype.kind == "M"

    def __getitem__(self, rows: slice | Values) -> "Column":
        return replace(self, values=self.values[rows], offsets=None if self.offsets is None else self.offsets[rows])

    def array(self) -> Values:
        """NumPy's times have no zone, so those with one are Python's datetimes."""
        if self.offsets is None:
            return self.values.astype(object) if self.boxed else self.values
        moments = zip(self.values.astype("M8[us]").tolist(), self.offsets.astype("m8[us]").tolist(), strict=True)
        zoned = (t and t.replace(tzinfo=UTC).astimezone(self.zone or timezone(offset)) for t, offset in moments)
        return np.fromiter(zoned, object, len(self.values))

    def texts(self) -> list[str]:
        """A gap is empty."""
        values = self.values
        match values.dtype.kind:
            case "M":
                return self._dates()
            case "m":
                return Column(values / np.timedelta64(1, "s")).texts()
            case "f":
                return [repr(v) if v == v else "" for v in values.astype(float).tolist()]
            case _:
                return [_text(v) for v in values.tolist()]

    def _wall_clock(self) -> Values:
        return self.values if self.offsets is None else self.values + self.offsets

    def _dates(self) -> list[str]:
        local = self._wall_clock()
        known = ~np.isnat(local)
        whole = (unit for unit in ("D", "s", "ms", "us") if (local.astype(f"M8[{unit}]") == local)[known].all())
        unit = next((unit for unit in whole if unit != "D" or self.offsets is None), "ns")
        texts: list[str] = np.where(known, local.astype(f"M8[{unit}]").astype(str), "").tolist()
        if self.offsets is None:
            return texts
        minutes = np.nan_to_num(self.offsets / np.timedelta64(1, "m")).astype(int).tolist()
        return [
            text and f"{text}{'-' if m < 0 else '+'}{abs(m) // 60:02}:{abs(m) % 60:02}"
            for text, m in zip(texts, minutes, strict=True)
        ]

    def read(self, texts: Sequence[str]) -> "Column":
        """Returns the values of this column that gpx wrote as texts, or new ones of its kind."""
        if self.is_time:
            return self._read_dates(texts)
        if self.values.dtype.kind == "m":
            return Column(np.round(numbers(texts) * 1e9).astype("m8[ns]").astype(self.values.dtype))
        if own := self.among(texts):
            return own
        column = guessed(texts)
        if self.values.dtype.kind in "iu" and column.values.dtype.kind == "f" and (column.values % 1 == 0).all():
            return Column(column.values.astype(np.int64))
        if self.values.dtype.kind in "OU" and all(isinstance(v, str) for v in self.values[:1]):
            return words(texts)
        return column

    def among(self, texts: Sequence[str]) -> "Column | None":
        """Returns the values that have these texts, if all are this column's."""
        rows: dict[str, int] = {}
        for row, text in enumerate(self.texts()):
            rows.setdefault(text, row)
        # gpx drops padding, and what cannot be seen.
        alike = {_visible(text): row for text, row in reversed(rows.items())} if set(texts) - rows.keys() else {}
        with contextlib.suppress(KeyError):
            return self[np.array([rows[text] if text in rows else alike[_visible(text)] for text in texts], int)]
        return None

    def _read_dates(self, texts: Sequence[str]) -> "Column":
        read = dates(texts, self.zone)
        if self.offsets is None:  # Whatever zone gpx was told, the caller's times are those of its wall clock.
            return Column(read._wall_clock().astype(self.values.dtype), boxed=self.boxed)
        if read.offsets is None and self.zone:  # gpx writes whole days without an offset.
            read = _unboxed(np.array([day and _in_zone(day, self.zone) for day in read.values.tolist()], object))
        return replace(read, values=read.values.astype(self.values.dtype), zone=self.zone, boxed=self.boxed)


def _in_zone(wall_clock: datetime, zone: tzinfo) -> datetime:
    localize = getattr(zone, "localize", None)  # A zone of pytz has one offset until it is asked in this way.
    return localize(wall_clock) if localize else wall_clock.replace(tzinfo=zone)


def _visible(text: str) -> str:
    return " ".join("".join(c for c in unicodedata.normalize("NFC", text) if unicodedata.category(c) != "Cf").split())


def _is_lossy(array: Values) -> bool:
    """NumPy gives a list one type, and so may round its large integers, or make text of its numbers and its NaN."""
    return array.dtype.kind in "US" or (array.dtype.kind == "f" and bool((np.abs(array) >= EXACT_IN_A_FLOAT).any()))


def holds_dates(array: Values) -> bool:
    """Says whether an array holds Python's dates or datetimes, and else only gaps."""
    if array.dtype != object or not any(isinstance(v, date) for v in array):
        return False
    return all(isinstance(v, date) or _is_gap(v) for v in array)


def _unboxed(array: Values) -> Column:
    """Times of which only some have a zone stay as they are, and gpx refuses them if it reads them."""
    times = [None if _is_gap(t) else t for t in array]
    zones = [getattr(t, "tzinfo", None) for t in times if t]
    if not any(zones):
        unit = "us" if any(isinstance(t, datetime) for t in times) else "D"
        return Column(np.array(times, f"M8[{unit}]"), boxed=True)
    if not all(zones):
        return Column(array)
    local = np.array([t and t.replace(tzinfo=None) for t in times], "M8[us]")
    offsets = np.array([t.utcoffset() if t else timedelta() for t in times], "m8[us]")
    # pytz has an object for each offset of a zone, and all have the zone's name.
    is_one_zone = len(set(map(str, zones))) == 1
    return Column(local - offsets, offsets, zones[0] if is_one_zone else None, boxed=True)


def _text(value: object) -> str:
    if isinstance(value, bool | np.bool_):
        return str(int(value))
    if isinstance(value, np.floating):
        value = float(value)
    return "" if _is_gap(value) else str(value)


def _is_gap(value: object) -> bool:
    try:
        return value is None or bool(value != value)
    except TypeError:  # pandas.NA is neither equal to itself nor unequal.
        return True
    except ValueError:  # The cell holds an array.
        return False


def floats(values: object) -> Floats:
    """Returns a column of numbers, with NaN for a gap."""
    # NumPy takes long to find its way into a series of pandas or polars.
    column = Column.of(values.to_numpy() if hasattr(values, "to_numpy") else values)
    if column.values.dtype.kind in "fiub":
        return column.values.astype(float, copy=False)
    return numbers(["" if text.strip().lower() in GAP_WORDS else text for text in column.texts()])


def numbers(texts: Sequence[str]) -> Floats:
    return np.array([float(text or "nan") for text in texts])


def words(texts: Sequence[str]) -> Column:
    return Column(np.array(texts, object))


def dates(texts: Sequence[str], zone: tzinfo | None = None) -> Column:
    """zone is that of the times, if they have offsets."""
    local, minutes, has_offsets = [], [], False
    for text in texts:
        if text and not (match := DATE.fullmatch(text)):
            raise ValueError(f"{text!r} is not a date")
        clock, utc, sign, hour, minute = match.groups() if text and match else ("NaT", None, None, "", "")
        local.append(clock)
        minutes.append(int(sign + hour) * 60 + int(sign + minute) if sign else 0)
        has_offsets |= bool(utc or sign)
    offsets = np.array(minutes, "m8[m]")
    values = np.asarray(np.array(local, "M8") - offsets + np.timedelta64(0, "us"))
    return Column(values, offsets, zone) if has_offsets else Column(values)


def guessed(texts: Sequence[str], zone: tzinfo | None = None) -> Column:
    """Reads a column that the caller does not have."""
    with contextlib.suppress(ValueError):
        return Column(numbers(texts))
    with contextlib.suppress(ValueError):
        return dates(texts, zone)
    return words(texts)
