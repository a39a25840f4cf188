"""The files in which tables cross to gpx and back."""

import csv
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from gpx._column import Column

CHUNK_ROWS = 1 << 15

# With these flags, gpx has nothing to work out about a file from `write`.
LAYOUT = {"header": 1, "separator": "comma", "decimal": "point"}

# gpx puts an apostrophe before text that a spreadsheet would run as a formula, or that looks guarded already.
GUARDED = re.compile(r"'[' \t\r\n]*+(?![+-]\d*\.?\d+(?:[eE][+-]?\d+)?\Z)[=+@-]", re.ASCII)


def write(path: Path, columns: Mapping[str, Column]) -> None:
    lengths = {name: len(column.values) for name, column in columns.items()}
    if len(set(lengths.values())) != 1:
        raise ValueError(f"data needs columns of one length, and has {lengths}")
    gap = ",".join(["NaN"] * len(columns))  # gpx would skip an empty row.
    with path.open("w", encoding="utf-8", errors="replace", newline="") as file:
        file.write(",".join(map(_quoted, columns)) + "\n")
        for at in range(0, max(lengths.values()), CHUNK_ROWS):
            cells = [_cells(column[at : at + CHUNK_ROWS]) for column in columns.values()]
            file.writelines((",".join(row) if any(row) else gap) + "\n" for row in zip(*cells, strict=True))


def _cells(column: Column) -> list[str]:
    texts = column.texts()
    return texts if column.values.dtype.kind in "fiubMm" else [text and _quoted(text) for text in texts]


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def read(path: Path) -> dict[str, list[str]]:
    with path.open(encoding="utf-8", errors="replace", newline="") as file:
        header, *rows = csv.reader(file)
    columns = zip(*rows, strict=True) if rows else [()] * len(header)
    return dict(zip(_unguarded(header), map(_unguarded, columns), strict=True))


def _unguarded(texts: Iterable[str]) -> list[str]:
    return [text[1:] if text[:1] == "'" and GUARDED.match(text) else text for text in texts]
