"""One command of gpx, made from Python's arguments and keywords."""

import contextlib
import json
import logging
import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from gpx import _csv, _zones
from gpx._column import Column, Values, guessed, words
from gpx._errors import UsageError
from gpx._files import Folder, Kept, StrPath
from gpx._program import Outcome, execute
from gpx._progress import Bar, Progress, is_watched
from gpx._tables import Frame, Table, table_of
from gpx._wording import FOLDER_PREFIX, without_folders

Watcher = bool | Callable[[Progress], None] | None
"""Whether to draw a progress bar (by default, in a terminal or a notebook), or a function to call instead."""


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


def folder_hider(given: Iterable[object]) -> Callable[[str], str]:
    """Returns the function that takes the folders out of an error about these arguments and keywords."""
    paths = [path for value in given for path in _items(value) or [_word(value)]]
    return partial(without_folders, paths=paths, cwd=os.getcwd())


def _items(value: object) -> list[str] | None:
    return [_word(item) for item in value] if isinstance(value, Iterable) and not isinstance(value, str) else None


def listed(value: object) -> list[str]:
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
        self._names = listed(flags.get("names")) or names

        self.tables: list[Table] = []
        self.paths: list[StrPath] = []  # A model among them lasts, and so does its file.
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

    def _path(self, data: object, label: str) -> StrPath:
        """Returns the file that holds the data. A table's has the name that messages and plots are to show."""
        if isinstance(data, str | os.PathLike):
            return data
        if (table := table_of(data, self._names)) is None:
            raise TypeError(f"{label} is a frame, an array, a dict of columns or a path, not {type(data).__name__}")
        if (self.folder.path / label).exists():
            label += str(len(self.tables) + 1)
        self._check_ids(table, label)
        file, columns = Kept(self.folder, label), dict(table.columns)
        if table.clock:  # gpx tries the first column of dates, so others may hold times only if they are asked for.
            asked = listed(self.flags.get("time"))
            for name, column in columns.items():
                if column.is_time and name not in (table.clock, *asked):
                    columns[name] = Column(np.zeros(len(column.values), bool))
        _csv.write(file.path, columns)
        self.tables.append(table)
        return file

    def _check_ids(self, table: Table, label: str) -> None:
        """In a file, an empty id may be a merged cell, and continue the one above. A table has no such cells."""
        if (name := table.find(self.flags.get("id"))) is None:
            return
        for row, text in enumerate(table.columns[name].texts()):
            if not text.strip():
                raise UsageError(f'{label} row {row} has no id in column "{name}"; fill it in, or drop the row')

    def _zone(self) -> str | None:
        """Returns the zone of the data's times, if it has a name. Offsets alone do not say when they next change."""
        columns = self.table.columns
        name = self.table.find(next(iter(listed(self.flags.get("time"))), self.table.clock))
        time = columns[name] if name else next((column for column in columns.values() if column.is_time), None)
        if time is None or time.zone is None:
            return None
        known = time.values[~np.isnat(time.values)].astype("M8[us]")
        return _zones.name_of(time.zone, known.min().item(), known.max().item()) if len(known) else None

    def run(self, progress: Watcher, **more: object) -> Outcome:
        flags = flag_arguments({**self.flags, **more, "json": True})
        arguments = [*self.command.split(), *flags, "--", *map(_word, self.paths)]
        cwd = self.cwd if os.path.isdir(self.cwd) else None  # It may have gone since the call was pickled.
        hide = folder_hider([*self.paths, *self.flags.values(), *more.values()])
        with contextlib.closing(Bar()) as bar:
            if not callable(progress):
                progress = bar if progress or (progress is None and is_watched()) else lambda _: None
            return execute(arguments, cwd, progress, self._tell, hide)

    def _tell(self, note: str) -> None:
        """That an index of times is the time is no news."""
        evident = self.table.clock and note.startswith(f'the time is taken from column "{self.table.clock}"')
        logging.getLogger("gpx").log(logging.INFO if evident else logging.WARNING, "%s", note)

    def texts(self, path: Path) -> dict[str, list[str]]:
        """Reads the cells of a result, in which a table's experiment has the table's name and no folder."""
        texts = _csv.read(path)
        if "experiment" in texts:
            folder = re.compile(rf"^/.*/{FOLDER_PREFIX}\w+/", re.DOTALL)
            texts["experiment"] = [folder.sub("", cell) for cell in texts["experiment"]]
        return texts

    def frame(self, path: Path, of_data: bool) -> Frame:
        """Reads a result. of_data says that its column `row` counts the rows of the first table."""
        texts, zone = self.texts(path), _zones.named(str(self.flags.get("zone")))
        labels = {"experiment": self.flags.get("experiment")}
        if self.flags.get("id") is not None:
            labels[next(iter(texts))] = self.flags["id"]
        columns: dict[str, Column] = {}
        for name, cells in texts.items():
            own = self.table.find(labels[name]) if name in labels else self.table.source(name)
            source = self.table.columns[own] if own else None
            if name in labels:  # They are never numbers to be guessed, since 007 is not 7.
                columns[name] = (source and source.among(cells)) or words(cells)
            elif name == "row":
                columns[name] = Column(np.array(cells, np.int64)) if all(cells) else guessed(cells)
            else:
                columns[name] = source.read(cells) if source else guessed(cells, zone)
        return self.table.build(columns, self._rows(columns) if of_data else None)

    def _rows(self, columns: Mapping[str, Column]) -> Values | None:
        """Returns the table's row for each of a result's, unless gpx has skipped or resampled times."""
        if self.data_files != 1 or "row" not in columns:
            return None
        rows, own = columns["row"].values, self.table.columns
        if rows.dtype != np.int64 or rows.max(initial=0) >= len(next(iter(own.values())).values):
            return None
        time = list(columns)[list(columns).index("row") + 1]
        return rows if time not in own or np.array_equal(own[time].values[rows], columns[time].values) else None


def _may_be_table(value: object) -> bool:
    """Among keywords, a dict is a flag's pairs, and a vector is its list."""
    if isinstance(value, np.ndarray):
        return value.ndim > 1 or bool(value.dtype.names)
    return hasattr(value, "columns")
