"""gpx's words without folders. Temporary ones mean nothing to the caller, and the caller's own are private."""

import os
import re
import tempfile
from collections.abc import Sequence

FOLDER_PREFIX = "gpx-python-"
SLASHES = re.escape(os.sep + (os.altsep or ""))  # for a character class


def shown(path: str | os.PathLike[str]) -> str:
    """Returns a path as an error names it."""
    return os.path.basename(os.path.normpath(path)) if os.path.isabs(path) else os.fspath(path)


def without_temporaries(text: str) -> str:
    """Names tables in place of temporary files."""
    if FOLDER_PREFIX not in text:
        return text
    folder = rf"{_pattern(tempfile.gettempdir())}[{SLASHES}]+{FOLDER_PREFIX}\w+[{SLASHES}]+"
    return re.sub(rf"Wrote {folder}[^,\n]*\n|(?<=Wrote ){folder}[^,\n]*, |{folder}", "", text)


def without_folders(text: str, paths: Sequence[str], cwd: str) -> str:
    """Words an error. paths are the arguments of its call, of which any may name a file or a folder."""
    text = without_temporaries(text)
    for table in {os.path.basename(path) for path in paths if FOLDER_PREFIX in path}:  # Its rows count from 0.
        place = rf"(?<![\w./-])({re.escape(table)}) line (\d+)"
        text = re.sub(place, lambda found: f"{found[1]} row {int(found[2]) - 2}", text)
    stand_ins = {cwd: ".", os.path.expanduser("~"): "~", tempfile.gettempdir(): "$TMPDIR"}
    given = [path.rstrip("/" + os.sep) for path in paths if os.path.isabs(path)]
    folders = {*stand_ins, *map(os.path.dirname, given), *filter(os.path.isdir, given)}
    folders |= set(map(os.path.realpath, filter(os.path.isabs, folders)))
    for folder in sorted(folders - {"", "/", "/dev"}, key=len, reverse=True):
        start = rf"(?<![\w./]){_pattern(folder)}"
        text = re.sub(rf"""{start}[{SLASHES}]+(?:[^\s{SLASHES}"':]+[{SLASHES}]+)*""", "", text)
        stand_in = stand_ins.get(folder, os.path.basename(folder))
        text = re.sub(rf"{start}(?![\w.-])", stand_in.replace("\\", r"\\"), text)
    return text


def _pattern(folder: str) -> str:
    """Matches a folder also where gpx has escaped or replaced its odd characters."""
    plain = (c.isprintable() and c not in '"\\' for c in folder)
    odd = r"(?:\\x\w\w|\\u\w{4}|\\?(?s:.))"
    return "".join(re.escape(c) if is_plain else odd for c, is_plain in zip(folder, plain, strict=True))
