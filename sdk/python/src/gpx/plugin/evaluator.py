"""The caller's side of a slot: evaluating a model's kernel, whose terms live in any plugins."""

import contextlib
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from gpx.plugin.failure import Relayed
from gpx.plugin.slot import Operation, Slot
from gpx.plugin.wire import Array
from gpx.v2 import kernel_pb2 as pb
from gpx.v2.call_pb2 import Failure


class Covariances(NamedTuple):
    block: Array  # k(x, z)
    diagonal: Array  # k(x_i, x_i)
    own: list[Array]  # k(x_i, own[i])


class _Term:
    def __init__(self, term: pb.Term, closing: contextlib.ExitStack) -> None:
        self.name, self.columns = term.info.name, np.array(term.columns, int)
        self.size = sum(len(self.columns) if p.per_regressor else 1 for p in term.info.parameters)
        request = pb.OpenRequest(component=self.name, options=term.options, dim=len(self.columns)).SerializeToString()
        with self._blamed():
            self.slot = closing.enter_context(contextlib.closing(Slot.dial(term.address)))
        self.slot.begin(Operation.OPEN, len(request))
        self.slot.payload()[:] = request
        self.ring()
        self.wait()

    @contextlib.contextmanager
    def _blamed(self) -> Iterator[None]:
        try:
            yield
        except (ConnectionError, FileNotFoundError):
            raise Relayed(Failure.CODE_GONE, "its process stopped answering", self.name) from None

    def ring(self) -> None:
        with self._blamed():
            self.slot.ring()

    def wait(self) -> None:
        with self._blamed():
            _, serialised = self.slot.wait()
        if serialised:
            failure = Failure.FromString(serialised)
            raise Relayed(failure.code, failure.message, self.name)

    def bind(self, values: Sequence[float]) -> None:
        self.slot.begin(Operation.BIND, len(values))
        self.slot.parameters()[:] = values
        self.ring()
        self.wait()

    def ask(self, x: Array, z: Array, own: Array, counts: Sequence[int]) -> None:
        self.slot.begin(Operation.EVALUATE, len(x), len(z), len(self.columns), len(x), len(counts), len(own))
        e = self.slot.evaluation()
        e.x[:], e.z[:], e.own[:], e.counts[:] = x[:, self.columns], z[:, self.columns], own[:, self.columns], counts
        self.ring()

    def answer(self) -> Array:
        """Returns the block, the diagonal and the own values, end to end."""
        self.wait()
        e = self.slot.evaluation()
        values = np.concatenate([e.block.ravel(), e.diagonal, e.own_values])
        if not np.isfinite(values).all():
            raise Relayed(Failure.CODE_REFUSED, "returned NaN or infinity", self.name)
        return values


class Evaluator:
    """A kernel expression with its parameters set."""

    def __init__(self, expression: pb.KernelExpr, values: Sequence[float], closing: contextlib.ExitStack) -> None:
        self._terms = [_Term(term, closing) for term in expression.terms]
        self._products = [list(product.factors) for product in expression.products]
        for term in self._terms:
            term.bind(values[: term.size])
            values = values[term.size :]

    def __call__(self, x: Array, z: Array, own: Sequence[Array] = ()) -> Covariances:
        """Points are rows. own may give, for each row of x, some points that it alone is paired with."""
        counts, joined = [len(points) for points in own], np.concatenate([x[:0], *own])
        for term in self._terms:
            term.ask(x, z, joined, counts)
        answers = [term.answer() for term in self._terms]
        total = np.asarray(sum(math.prod(answers[factor] for factor in product) for product in self._products))
        block, diagonal, *rest, _ = np.split(total, np.cumsum([len(x) * len(z), len(x), *counts]))
        return Covariances(block.reshape(len(x), len(z)), diagonal, rest)
