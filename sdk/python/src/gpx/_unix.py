"""Running gpx on Linux and macOS."""

import contextlib
import os
import socket
import subprocess
from collections.abc import Mapping, Sequence
from typing import IO, NoReturn

PROGRAM = "gpx"


def replace(program: str, arguments: Sequence[str], environment: Mapping[str, str]) -> NoReturn:
    os.execve(program, [PROGRAM, *arguments], environment)


class Process:
    """A running gpx. It stops when its socket closes, as that does however Python ends."""

    def __init__(
        self,
        command: Sequence[str],
        environment: Mapping[str, str],
        cwd: str | None,
        stdin: int,
        stdout: int | IO[bytes],
        stderr: IO[bytes] | None,
    ) -> None:
        self._socket, theirs = socket.socketpair()
        self._socket.settimeout(None)
        self._owner = os.getpid()
        with theirs:
            self.popen = subprocess.Popen(
                command,
                cwd=cwd,
                env={**environment, "GPX_SUPERVISOR_FD": str(theirs.fileno())},
                stdin=stdin,
                stdout=stdout,
                stderr=stderr or theirs.fileno(),
                pass_fds=[theirs.fileno()],
                start_new_session=True,  # Ctrl-C at a prompt is not for a model that is kept.
            )

    @property
    def ours(self) -> bool:
        """It is not in a forked copy of Python."""
        return self._owner == os.getpid()

    def lines(self) -> IO[str]:
        return self._socket.makefile(encoding="utf-8", errors="replace")

    def close(self) -> None:
        """Interrupts it if it still runs, and waits until it has cleaned up."""
        with self._socket, contextlib.suppress(BrokenPipeError), self.popen:
            if self.ours:
                self.popen.terminate()
