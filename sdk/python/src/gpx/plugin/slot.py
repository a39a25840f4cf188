"""Either side of the mapped file through which a kernel is called, rung through its socket alone.

sdk/proto/README.md has the layout.
"""

import math
import mmap
import os
import socket
import struct
import tempfile
from enum import IntEnum
from typing import NamedTuple, Self

import numpy as np

from gpx.plugin.wire import Array

SLOT_OFFSET = 1 << 16  # bytes
LEAST_SLOT = 1 << 13  # elements
HEADER = 8  # elements
BELL = struct.Struct("<qiii")  # elements in the slot, the caller's CPU, bytes of a failure, futexes
CALLER_BELL, KERNEL_BELL = 0, 64


class Operation(IntEnum):
    OPEN = 1
    BIND = 2
    EVALUATE = 3
    PULLBACK = 4


class Evaluation(NamedTuple):
    """The kernel writes the first three."""

    block: Array  # rows × points
    diagonal: Array
    own_values: Array
    x: Array  # rows × dim
    z: Array  # points × dim
    own: Array  # the points that one row alone is paired with, the first row's first
    counts: Array  # of those, by row


class Pullback(NamedTuple):
    """The kernel writes the last two."""

    weights: Array  # rows × points
    diagonal_weights: Array
    x: Array
    z: Array
    by_parameters: Array
    by_z: Array  # it has no rows where it is not wanted


class Slot:
    def __init__(self, connection: socket.socket, file: int, mine: int, theirs: int) -> None:
        self._socket, self._file, self._mine, self._theirs = connection, file, mine, theirs
        self._map(0)

    @classmethod
    def accept(cls, connection: socket.socket) -> Self:
        _, files, _, _ = socket.recv_fds(connection, 1, 1)
        if not files:
            raise ConnectionResetError
        return cls(connection, files[0], KERNEL_BELL, CALLER_BELL)

    @classmethod
    def dial(cls, address: str) -> Self:
        file, path = tempfile.mkstemp()
        os.unlink(path)
        os.ftruncate(file, SLOT_OFFSET)
        slot = cls(socket.socket(socket.AF_UNIX), file, CALLER_BELL, KERNEL_BELL)
        try:
            slot._socket.connect(address)
            socket.send_fds(slot._socket, [b"\0"], [file])
        except OSError:
            slot.close()
            raise
        return slot

    def close(self) -> None:
        """The memory is unmapped with the last array that views it."""
        self._socket.close()
        os.close(self._file)

    def _map(self, size: int) -> None:
        self._memory = mmap.mmap(self._file, SLOT_OFFSET + 8 * size)
        self._floats = np.frombuffer(self._memory, "<f8", size, SLOT_OFFSET)

    def _reserve(self, size: int) -> None:
        if size > len(self._floats):
            size = max(size, 2 * len(self._floats), LEAST_SLOT)
            os.ftruncate(self._file, SLOT_OFFSET + 8 * size)
            self._map(size)

    def ring(self, failure: bytes = b"") -> None:
        self._memory[SLOT_OFFSET : SLOT_OFFSET + len(failure)] = failure
        BELL.pack_into(self._memory, self._theirs, len(self._floats), -1, len(failure), 0)
        self._socket.send(b"\0")

    def wait(self) -> tuple[int, bytes]:
        """Returns the caller's CPU or −1, and the kernel's serialised failure, if any."""
        if not self._socket.recv(1):
            raise ConnectionResetError
        size, cpu, failure, _ = BELL.unpack_from(self._memory, self._mine)
        if size != len(self._floats):
            self._map(size)
        return cpu, self._memory[SLOT_OFFSET : SLOT_OFFSET + failure]

    def begin(self, operation: Operation, *counts: int) -> None:
        self._reserve(HEADER)
        self._floats[:HEADER] = (operation, *counts, *[0] * (HEADER - 1 - len(counts)))

    def header(self) -> list[int]:
        """The operation and its counts."""
        return list(map(int, self._floats[:HEADER].tolist()))

    def _parts(self, *shapes: tuple[int, ...]) -> list[Array]:
        sizes = [math.prod(shape) for shape in shapes]
        self._reserve(HEADER + sum(sizes))
        parts, at = [], HEADER
        for shape, size in zip(shapes, sizes, strict=True):
            parts.append(self._floats[at : at + size].reshape(shape))
            at += size
        return parts

    def payload(self) -> memoryview:
        size = self.header()[1]
        return self._parts((-(-size // 8),))[0].data.cast("B")[:size]

    def parameters(self) -> Array:
        return self._parts((self.header()[1],))[0]

    def evaluation(self) -> Evaluation:
        _, rows, points, dim, diagonal, lists, own, _ = self.header()
        return Evaluation(
            *self._parts((rows, points), (diagonal,), (own,), (rows, dim), (points, dim), (own, dim), (lists,))
        )

    def pullback(self) -> Pullback:
        _, rows, points, dim, diagonal, _, parameters, moved = self.header()
        return Pullback(
            *self._parts((rows, points), (diagonal,), (rows, dim), (points, dim), (parameters,), (moved, dim))
        )
