"""One command of gpx, made from Python's arguments and keywords."""

import contextlib
import json
import logging
import os
import re
import shutil
import tempfile
import weakref
import zoneinfo
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np

from gpx import _csv
from gpx._column import Column, Values, guessed
from gpx._program import Outcome, execute
from gpx._progress import Bar, Progress, is_watched
from gpx._tables import Frame, Table, table_of

Watcher = bool | Callable[[Progress], None] | None
"""Whether to draw a progress bar (by default, in a terminal or a notebook), or a function to call instead."""


class Folder:
    """A temporary folder that lasts as long as this object."""

    def __init__(self) -> None:
        self.path = Path(tempfile.mkdtemp(prefix="gpx-python-")).absolute()
        weakref.finalize(self, Folder._remove, self.path, os.getpid())

    @staticmethod
    def _remove(path: Path, owner: int) -> None:
        if owner == os.getpid():  # not in a forked copy of Python
            shutil.rmtree(path, ignore_errors=True)


def flag_arguments(flags: Mapping[str, object]) -> list[str]:
    """Returns --flag=VALUE for each keyword but those that are None or empty."""
    arguments = []
    for name, value in flags.items():
        if isinstance(value, Mapping):
            value = [f"{key}={_pair_value(item)}" for key, item in value.items()]
        if (items := _items(value)) is not None:
            value = json.dumps(items) if items else None
        if value is not None:
            arguments.append(f"--{name.replace('_', '-')}={_word(value)}")
    return arguments


def _items(value: object) -> list[str] | None:
    return [_word(item) for item in value] if isinstance(value, Iterable) and not isinstance(value, str) else None


def _listed(value: object) -> list[str]:
    """Returns the items of a list flag, which may also be given as on the command line."""
    return [] if value is None else _items(value) or str(value).split(",")


def _pair_value(value: object) -> str:
    items = _items(value)
    return _word(value) if items is None else f"[{', '.join(items)}]"


def _word(value: object) -> str:
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    return os.fspath(value) if isinstance(value, os.PathLike) else str(value)


class Call:
    """A table among the arguments or keywords becomes a file, which lasts as long as the call."""

    def __init__(
        self,
        command: str,
        arguments: Sequence[object],
        flags: Mapping[str, object],
        names: Sequence[str] = (),
        fallback: Table | None = None,
    ) -> None:
        """names are for the columns of a plain array. fallback is the kind of result where no table is given."""
        self.command, self.flags, self.folder, self.cwd = command, dict(flags), Folder(), os.getcwd()
        self._kept = arguments  # A model's file lasts as long as the model.
        self._names = _listed(flags.get("names")) or names

        self.tables: list[Table] = []
        self.paths: list[str] = []
        for argument in arguments:
            if isinstance(argument, list | tuple):
                self.paths += [self._path(item, f"data[{i}]") for i, item in enumerate(argument)]
            else:
                self.paths.append(self._path(argument, "data"))
        self.data_files = len(self.tables)
        for name, value in flags.items():
            if _may_be_table(value):
                self.flags[name] = self._path(value, name)
        self.table = self.tables[0] if self.tables else fallback or Table()
        if self.tables:
            self.flags.pop("names", None)
            self.flags = {**_csv.LAYOUT, "zone": self._zone(), **self.flags}

    def _path(self, data: object, label: str) -> str:
        """Returns the file that holds the data. A table's has the name that messages and plots are to show."""
        if isinstance(data, str | os.PathLike):
            return str(os.fspath(data))
        if (table := table_of(data, self._names)) is None:
            raise TypeError(f"{label} is a frame, an array, a dict of columns or a path, not {type(data).__name__}")
        if (self.folder.path / label).exists():
            label += str(len(self.tables) + 1)
        path, columns = self.folder.path / label, dict(table.columns)
        if table.clock:  # gpx tries the first column of dates, so others may hold times only if they are asked for.
            asked = _listed(self.flags.get("time"))
            for name, column in columns.items():
                if column.is_time and name not in (table.clock, *asked):
                    columns[name] = Column(np.zeros(len(column.values), bool))
        _csv.write(path, columns)
        self.tables.append(table)
        return str(path)

    def _zone(self) -> str | None:
        """Returns the zone of the data's times, if it has a name. Offsets alone do not say when they next change."""
        columns = self.table.columns
        time = columns.get(next(iter(_listed(self.flags.get("time"))), self.table.clock or ""))
        if zone := next((c.zone for c in ([time] if time else columns.values()) if c.is_time), None):
            with contextlib.suppress(zoneinfo.ZoneInfoNotFoundError, ValueError):
                return zoneinfo.ZoneInfo(zone).key
        return None

    def run(self, progress: Watcher, **more: object) -> Outcome:
        arguments = [*self.command.split(), *flag_arguments({**self.flags, **more, "json": True}), "--", *self.paths]
        with contextlib.closing(Bar()) as bar:
            if not callable(progress):
                progress = bar if progress or (progress is None and is_watched()) else lambda _: None
            return execute(arguments, self.cwd, progress, self._tell, self.reword)

    def _tell(self, note: str) -> None:
        """That an index of times is the time is no news."""
        evident = self.table.clock and note.startswith(f'the time is taken from column "{self.table.clock}"')
        logging.getLogger("gpx").log(logging.INFO if evident else logging.WARNING, "%s", note)

    def reword(self, text: str) -> str:
        """Names tables and their rows, from 0, in place of temporary files and their lines."""
        folder = re.escape(f"{self.folder.path}/")
        text = re.sub(rf"{folder}(\S+) line (\d+)", lambda place: f"{place[1]} row {int(place[2]) - 2}", text)
        return re.sub(rf"Wrote {folder}[^,\n]*\n|(?<=Wrote ){folder}[^,\n]*, |{folder}", "", text)

    def frame(self, path: Path, of_data: bool) -> Frame:
        """Reads a result. of_data says that its column `row` counts the rows of the first table."""
        texts, own = _csv.read(path), self.table.columns
        columns: dict[str, Values] = {}
        for heading, cells in texts.items():
            name = heading if heading in own else heading.removeprefix("'")
            source = own.get(str(self.flags.get(name)) if name == "experiment" else name)
            if name == "row":
                columns[name] = np.array(cells, np.int64) if all(cells) else guessed(cells)
            elif name == "experiment" and self.data_files > 1:
                columns[name] = np.array([self.reword(cell) for cell in cells], object)
            elif source:
                columns[name] = source.read(cells)
            else:
                columns[name] = np.array(cells, object) if name == self.flags.get("id") else guessed(cells)
        return self.table.build(columns, self._rows(columns) if of_data else None)

    def _rows(self, columns: Mapping[str, Values]) -> Values | None:
        """Returns the table's row for each of a result's, unless gpx has skipped or resampled times."""
        rows, own = columns.get("row"), self.table.columns
        if self.data_files != 1 or rows is None or rows.dtype != np.int64:
            return None
        if rows.max(initial=0) >= len(next(iter(own.values())).values):
            return None
        time = list(columns)[1]
        return rows if time not in own or np.array_equal(own[time].values[rows], columns[time]) else None


def _may_be_table(value: object) -> bool:
    """Among keywords, a dict is a flag's pairs, and a vector is its list."""
    if isinstance(value, np.ndarray):
        return value.ndim > 1 or bool(value.dtype.names)
    return hasattr(value, "columns")
