"""How matrices and large messages travel. See sdk/proto/README.md."""

from collections.abc import Iterator
from typing import Protocol, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gpx.v2.call_pb2 import Chunk, Matrix

Array = NDArray[np.float64]

CHUNK_BYTES = 1 << 20


class Message(Protocol):
    """A request or a response, any of which may travel in chunks."""

    @property
    def chunk(self) -> Chunk: ...
    def SerializeToString(self) -> bytes: ...
    @classmethod
    def FromString(cls, data: bytes, /) -> Self: ...


M = TypeVar("M", bound=Message)


def receive(stream: Iterator[M]) -> M:
    pieces = []
    for message in stream:
        if not (message.chunk.data or message.chunk.last):
            return message
        pieces.append(message.chunk.data)
        if message.chunk.last:
            return message.FromString(b"".join(pieces))
    raise EOFError("the call was cancelled")


def send(message: Message) -> Iterator[bytes]:
    data = message.SerializeToString()
    if len(data) <= CHUNK_BYTES:
        yield data
        return
    for at in range(0, len(data), CHUNK_BYTES):
        piece = type(message)()
        piece.chunk.data, piece.chunk.last = data[at : at + CHUNK_BYTES], at + CHUNK_BYTES >= len(data)
        yield piece.SerializeToString()


def decode(matrix: Matrix) -> Array:
    """Returns a read-only view."""
    return np.frombuffer(matrix.data, "<f8").reshape(matrix.rows, matrix.cols)


def encode(values: ArrayLike) -> Matrix:
    array = np.asarray(values, "<f8")
    rows, cols = array.shape
    return Matrix(rows=rows, cols=cols, data=array.tobytes())
