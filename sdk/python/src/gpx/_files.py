"""The package's temporary files, and the caller's own, which it writes by the rules of the command line."""

import errno
import json
import os
import shutil
import stat
import tempfile
import uuid
import weakref
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from gpx._errors import UsageError
from gpx._wording import FOLDER_PREFIX, shown

StrPath = str | os.PathLike[str]

MANIFEST = "manifest.json"
FIRST_NAME_AT = 30  # in a zip file
PART = "part"  # the kind and the extension of a shard's file, which is stored as a model is


class Folder:
    """A temporary folder that lasts as long as this object. A pickle holds its files."""

    def __init__(self, files: Mapping[str, bytes] | None = None) -> None:
        self.path = Path(tempfile.mkdtemp(prefix=FOLDER_PREFIX)).absolute()
        weakref.finalize(self, Folder._remove, self.path, os.getpid())
        for name, content in (files or {}).items():
            (self.path / name).write_bytes(content)

    @staticmethod
    def _remove(path: Path, owner: int) -> None:
        if owner == os.getpid():  # not in a forked copy of Python
            shutil.rmtree(path, ignore_errors=True)

    def __reduce__(self) -> tuple[type[Self], tuple[object, ...]]:
        return type(self), ({path.name: path.read_bytes() for path in self.path.iterdir()},)


@dataclass(frozen=True)
class Kept:
    """A file in a temporary folder, wherever unpickling puts that."""

    folder: Folder
    name: str

    @property
    def path(self) -> Path:
        return self.folder.path / self.name

    def __fspath__(self) -> str:
        return str(self.path)


def read(path: StrPath) -> bytes:
    try:
        return Path(path).read_bytes()
    except OSError as error:
        raise type(error)(error.errno, error.strerror, shown(path)) from None


def write(path: StrPath, content: bytes, *, is_model: bool) -> None:
    """Writes a file whole or not at all. A model replaces only a model, and only a model replaces one."""
    target = Path(path)
    try:
        if target.is_file() and target.stat().st_size and _holds_model(target) != is_model:
            lost = "a file that is not a model" if is_model else "a model"
            raise UsageError(f"{shown(path)} would overwrite {lost}; choose another name")
        if target.exists() and not target.is_file():  # A rename would put a file in place of a pipe or a device.
            target.write_bytes(content)
        else:
            _replace(Path(os.path.realpath(target)), content)
    except OSError as error:
        raise type(error)(error.errno, error.strerror, shown(path)) from None


def _replace(target: Path, content: bytes) -> None:
    mode = stat.S_IMODE(target.stat().st_mode) if target.exists() else None
    # A rename asks only for the folder's permission, and root has every file's.
    if mode is not None and not (mode & 0o222 and os.access(target, os.W_OK)):
        raise PermissionError(errno.EACCES, "The file is read-only; choose another name, or make it writable")
    staged = target.with_name(f".gpx-{uuid.uuid4().hex}")
    try:
        with staged.open("xb") as file:
            if mode is not None:
                staged.chmod(mode)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        staged.replace(target)
    finally:
        staged.unlink(missing_ok=True)


def _holds_model(path: Path) -> bool:
    """A damaged file of gpx's own counts as a model, unless it is named like a part."""
    with path.open("rb") as file:
        file.seek(FIRST_NAME_AT)
        if file.read(len(MANIFEST)) != MANIFEST.encode():
            return False
    try:
        with zipfile.ZipFile(path) as archive:
            return bool(json.loads(archive.read(MANIFEST))["kind"] != PART)
    except (zipfile.BadZipFile, ValueError, KeyError, TypeError):
        return path.suffix != f".{PART}"
