"""Finding the gpx program, and running it so that it ends with this process."""

import contextlib
import functools
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, NoReturn

from gpx._errors import GpxError, UsageError
from gpx._progress import Progress
from gpx._release import PROTOCOL, __version__
from gpx._wording import FOLDER_PREFIX, without_temporaries

if sys.platform == "win32":
    from gpx import _windows as system
else:
    from gpx import _unix as system

Process = system.Process

BUNDLED = Path(__file__).parent / "_programs" / "bin" / system.PROGRAM
EXIT_FAILED = 1
EXIT_USAGE = 2
EVENT = "\x1e"  # starts a line of JSON among those of standard error

Json = dict[str, Any]


def program() -> str:
    if BUNDLED.exists():
        return str(BUNDLED)
    if found := shutil.which("gpx"):
        return _checked(os.path.abspath(found))
    raise GpxError("there is no gpx on the PATH; install it, or install the wheel that has the programs inside")


@functools.cache
def _checked(path: str) -> str:
    answer = subprocess.run([path, "version", "--json"], stdin=subprocess.DEVNULL, capture_output=True, check=False)
    try:
        about = json.loads(answer.stdout)
        version, protocol = about["version"], about["protocol"]
    except (ValueError, KeyError, TypeError):
        raise GpxError("the first gpx on the PATH is another program; put this one before it") from None
    if version.split(".")[:2] != __version__.split(".")[:2] or protocol != PROTOCOL:
        raise GpxError(
            f"the program on the PATH is gpx {version} (protocol {protocol}), and this package is for {__version__} "
            f"(protocol {PROTOCOL}); install both from one release"
        )
    return path


def _environment() -> dict[str, str]:
    """Python plugins start with the python3 on the PATH, which should be this one, activated or not."""
    return {**os.environ, "PATH": os.pathsep.join([os.path.dirname(sys.executable), *os.get_exec_path()])}


def become() -> NoReturn:
    """Replaces this process by gpx, with the same arguments. It is the wheel's gpx command."""
    system.replace(program(), sys.argv[1:], _environment())


def start(
    arguments: Sequence[str], cwd: str | None, stdin: int, stdout: int | IO[bytes], stderr: IO[bytes] | None = None
) -> Process:
    """Without stderr, that goes to the process's lines."""
    return Process([program(), *arguments], _environment(), cwd, stdin, stdout, stderr)


@dataclass(frozen=True)
class Outcome:
    summary: Json
    text: str
    shortfall: str = ""  # the error of a command that failed for some series, and did its work for the others


def execute(
    arguments: Sequence[str],
    cwd: str | None,
    report: Callable[[Progress], None],
    tell: Callable[[str], None],
    hide: Callable[[str], str],
) -> Outcome:
    """Runs a command that has --json to its end. Its notes go to tell, and they and its error through hide."""
    text, last = "", ""
    with tempfile.TemporaryFile() as stdout:
        with (
            contextlib.closing(start(arguments, cwd, subprocess.DEVNULL, stdout)) as process,
            process.lines() as lines,
        ):
            for line in lines:
                if line.startswith(EVENT):
                    event = json.loads(line[1:])
                    text = event.get("summary", text)
                    if "progress" in event:
                        report(Progress(**event["progress"]))
                elif last or line.startswith("gpx: "):  # The error, which may have several lines.
                    last += line
                else:
                    tell(hide(line.rstrip()))
            status = process.popen.wait()
        stdout.seek(0)
        printed = stdout.read().decode(errors="replace")
    if status == 0:
        return Outcome(_summary(printed), without_temporaries(text))
    error = failure(status, hide(last))
    with contextlib.suppress(ValueError):  # It may have died before it printed anything.
        if status == EXIT_FAILED and (summary := _summary(printed)).get("failed"):
            return Outcome(summary, without_temporaries(text), str(error))
    raise error


def _summary(printed: str) -> Json:
    summary: Json = json.loads(printed)
    return {key: _reworded(value) for key, value in summary.items()} if FOLDER_PREFIX in printed else summary


def _reworded(value: object) -> object:
    if isinstance(value, dict):
        return {key: _reworded(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_reworded(item) for item in value]
    return without_temporaries(value) if isinstance(value, str) else value


def failure(status: int, said: str) -> GpxError:
    """Returns the exception for an exit status and the end of standard error."""
    message = ("\n" + said).partition("\ngpx: ")[2].strip() or f"gpx ended with status {status}"
    return (UsageError if status == EXIT_USAGE else GpxError)(message)
