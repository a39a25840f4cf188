"""A column's values as the text that gpx reads and writes, without loss."""

import contextlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Values = NDArray[Any]
Floats = NDArray[np.float64]

DATE = re.compile(r"(\d{4}-\d\d(?:-\d\d(?:[T ][\d:.]+)?)?)(?:Z|([+-])(\d\d):(\d\d))?")
GAP_WORDS = frozenset(["", "na", "n/a", "#n/a"])


@dataclass(frozen=True)
class Column:
    values: Values  # Times with a zone are in UTC.
    offsets: Values | None = None  # of those times' wall clock
    zone: str | None = None

    @staticmethod
    def of(values: object) -> "Column":
        # NumPy takes long to find its way into a series of pandas or polars.
        array = np.asarray(values.to_numpy() if hasattr(values, "to_numpy") else values)
        if isinstance(values, np.ma.MaskedArray) and values.mask.any():
            array = np.where(np.ma.getmaskarray(values), None, array.astype(object))  # type: ignore[call-overload]
        if array.ndim != 1:
            raise ValueError(f"a column has one dimension, not the shape {array.shape}")
        return Column(array)

    @property
    def is_time(self) -> bool:
        return self.values.dtype.kind == "M"

    def __getitem__(self, rows: slice | Values) -> "Column":
        return Column(self.values[rows], None if self.offsets is None else self.offsets[rows], self.zone)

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

    def _dates(self) -> list[str]:
        local = self.values if self.offsets is None else self.values + self.offsets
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

    def read(self, texts: Sequence[str]) -> Values:
        """Returns the values of this column that gpx wrote as texts, or new ones of its kind."""
        if self.is_time:
            return dates(texts).astype(self.values.dtype)
        if self.values.dtype.kind == "m":
            return np.round(numbers(texts) * 1e9).astype("m8[ns]").astype(self.values.dtype)
        rows = {text.strip(): row for row, text in enumerate(self.texts())}
        with contextlib.suppress(KeyError):
            # gpx puts an apostrophe before what a spreadsheet would take for a formula.
            return self.values[[rows[text if text in rows else text.removeprefix("'")] for text in texts]]
        values = guessed(texts)
        if self.values.dtype.kind in "iu" and values.dtype.kind == "f" and (values % 1 == 0).all():
            return values.astype(np.int64)
        if self.values.dtype.kind in "OU" and all(isinstance(v, str) for v in self.values[:1]):
            return np.array(texts, object)
        return values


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
    array = Column.of(values).values
    if array.dtype.kind in "fiub":
        return array.astype(float, copy=False)
    return numbers(["" if text.strip().lower() in GAP_WORDS else text for text in Column(array).texts()])


def numbers(texts: Sequence[str]) -> Floats:
    return np.array([float(text or "nan") for text in texts])


def dates(texts: Sequence[str]) -> Values:
    """Times with an offset come back in UTC."""
    local, minutes = [], []
    for text in texts:
        if text and not (match := DATE.fullmatch(text)):
            raise ValueError(f"{text!r} is not a date")
        clock, sign, hour, minute = match.groups() if text and match else ("NaT", None, "", "")
        local.append(clock)
        minutes.append(int(sign + hour) * 60 + int(sign + minute) if sign else 0)
    return np.asarray(np.array(local, "M8") - np.array(minutes, "m8[m]") + np.timedelta64(0, "us"))


def guessed(texts: Sequence[str]) -> Values:
    """Reads a column that the caller does not have."""
    for read in numbers, dates:
        with contextlib.suppress(ValueError):
            return read(texts)
    return np.array(texts, object)
