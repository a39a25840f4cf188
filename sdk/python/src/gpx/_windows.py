"""Running gpx on Windows, with the same names as in _unix."""

import contextlib
import io
import msvcrt
import os
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from typing import IO, NoReturn

assert sys.platform == "win32"

PROGRAM = "gpx.exe"


def replace(program: str, arguments: Sequence[str], environment: Mapping[str, str]) -> NoReturn:
    """Waits for gpx, since exec would return to the shell at once. Ctrl-C reaches gpx itself."""
    signal.signal(signal.SIGINT, lambda *_: None)
    sys.exit(subprocess.call([program, *arguments], env=environment))


class Process:
    """A running gpx. It stops when its pipe closes, as that does however Python ends."""

    ours = True  # Python does not fork here.

    def __init__(
        self,
        command: Sequence[str],
        environment: Mapping[str, str],
        cwd: str | None,
        stdin: int,
        stdout: int | IO[bytes],
        stderr: IO[bytes] | None,
    ) -> None:
        reader, writer = os.pipe()
        self._lifeline = io.FileIO(writer, "w")
        with io.FileIO(reader):
            handle = msvcrt.get_osfhandle(reader)
            os.set_handle_inheritable(handle, True)
            self.popen = subprocess.Popen(
                command,
                cwd=cwd,
                env={**environment, "GPX_SUPERVISOR_FD": str(handle)},
                stdin=stdin,
                stdout=stdout,
                stderr=stderr or subprocess.PIPE,
                startupinfo=subprocess.STARTUPINFO(lpAttributeList={"handle_list": [handle]}),
                # With a hidden console of its own, it gets no Ctrl-C from a prompt, and its tools open no window.
                creationflags=subprocess.CREATE_NO_WINDOW,
            )

    def lines(self) -> IO[str]:
        assert self.popen.stderr
        return io.TextIOWrapper(self.popen.stderr, encoding="utf-8", errors="replace")

    def close(self) -> None:
        """Interrupts it if it still runs, and waits until it has cleaned up."""
        with contextlib.suppress(OSError), self.popen:  # A broken pipe may be reported as EINVAL.
            self._lifeline.close()
