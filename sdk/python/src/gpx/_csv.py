"""The files in which tables cross to gpx and back."""

import csv
from collections.abc import Mapping
from pathlib import Path

from gpx._column import Column

CHUNK_ROWS = 1 << 15

# With these flags, gpx has nothing to work out about a file from `write`.
LAYOUT = {"header": 1, "separator": "comma", "decimal": "point"}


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


def read(path: Path) -> dict[str, tuple[str, ...]]:
    with path.open(encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file)
    cells = zip(*rows, strict=True) if rows else [()] * len(header)
    return dict(zip(header, cells, strict=True))
