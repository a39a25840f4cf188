"""Kernels from one NumPy function each. Blocks, diagonals and gradients follow from it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import ClassVar

import numpy as np
from scipy.spatial.distance import cdist

from gpx.plugin import differences
from gpx.plugin.component import Component, OptionValue, Parameter, keyword
from gpx.plugin.wire import Array
from gpx.v2 import component_pb2 as pb

Formula = Callable[..., Array]

VARIANCE = Parameter("variance", 1, "factor of the whole kernel", min=1e-10, max=1e5, role="variance")
LENGTHSCALES = Parameter(
    "lengthscales",
    1,
    "distance along each regressor over which the function varies",
    min=1e-3,
    max=1e5,
    per_regressor=True,
    dim_power=0.5,
    role="lengthscale",
)
PERIOD = Parameter(
    "period",
    2 * np.pi,
    "distance along each regressor after which the function repeats",
    min=1e-6,
    max=1e9,
    per_regressor=True,
    role="period",
)

# Below this distance a difference drowns in rounding, and the slope there stands in.
LEAST_DISTANCE = 1e-7


class Covariance:
    """A kernel with its parameters set: variance·shape(x, z). The variance is the first value."""

    def __init__(self, kernel: "Kernel", options: Mapping[str, OptionValue], dim: int, values: Array) -> None:
        self.kernel, self.options, self.dim, self.values = kernel, options, dim, values
        self.variance = float(values[0])
        self.declared = [VARIANCE]  # by value
        self.keywords: dict[str, OptionValue | Array] = dict(options)
        for p in (*kernel.built_in, *kernel.parameters):
            at = len(self.declared)
            self.keywords[keyword(p.name)] = values[at : at + dim] if p.per_regressor else values[at]
            self.declared += [p] * (dim if p.per_regressor else 1)

    def shape(self, x: Array, z: Array) -> Array:
        """x and z broadcast against each other, and have a point along the last axis."""
        return self.kernel.formula(x, z, **self.keywords)

    def block(self, x: Array, z: Array) -> Array:
        """Returns the shape for each row of x with each of z."""
        return self.shape(x[:, None], z[None])

    def pullback(self, x: Array, z: Array, weights: Array, by_z: Array) -> Array:
        """Returns the gradient of Σ weights·k(x, z) by the parameters. That by z is added, if it has rows."""
        for d, unit in enumerate(np.eye(self.dim) if len(by_z) else ()):
            slope = differences.central(lambda h, unit=unit: self.block(x, z + h * unit), differences.STEP)  # type: ignore[misc]
            by_z[:, d] += self.variance * (weights * slope).sum(0)
        return self.by_parameters(weights, lambda c: c.block(x, z))

    def by_parameters(self, weights: Array, shape: Callable[["Covariance"], Array], first: int = 1) -> Array:
        """Returns the gradient of Σ weights·variance·shape by the variance, and by the values from first on."""

        def moved(i: int, h: float) -> Array:
            values = self.values.copy()
            values[i] += h
            return shape(type(self)(self.kernel, self.options, self.dim, values))

        gradient = np.zeros(len(self.values))
        gradient[0] = np.sum(weights * shape(self))
        for i in range(first, len(gradient)):
            slope = differences.by_parameter(partial(moved, i), self.declared[i], self.values[i])
            gradient[i] = self.variance * np.sum(weights * slope)
        return gradient


class _RadialCovariance(Covariance):
    def __init__(self, kernel: "Kernel", options: Mapping[str, OptionValue], dim: int, values: Array) -> None:
        super().__init__(kernel, options, dim, values)
        self.lengthscales = np.asarray(self.keywords.pop(LENGTHSCALES.name), float)

    def profile(self, r: Array) -> Array:
        return self.kernel.formula(r, **self.keywords)

    def distances(self, x: Array, z: Array) -> Array:
        # A matrix product would be faster, but would give a row other bits in other company.
        return np.asarray(cdist(x / self.lengthscales, z / self.lengthscales))

    def shape(self, x: Array, z: Array) -> Array:
        return self.profile(np.linalg.norm((x - z) / self.lengthscales, axis=-1))

    def block(self, x: Array, z: Array) -> Array:
        return self.profile(self.distances(x, z))

    def pullback(self, x: Array, z: Array, weights: Array, by_z: Array) -> Array:
        """With G = weights·variance·f′(r)/r, the chain rule leaves sums of G·(x − z) and G·(x − z)²."""
        r = self.distances(x, z)
        gradient = self.by_parameters(weights, lambda c: self.kernel.formula(r, **c.keywords), first=1 + self.dim)
        at = np.maximum(r, LEAST_DISTANCE)
        slope = differences.central(lambda h: self.profile(at + h), np.minimum(at / 256, differences.STEP))
        g = np.divide(self.variance * weights * slope, r, out=np.zeros_like(r), where=r > 0)
        for d, length in enumerate(self.lengthscales):
            apart = x[:, d, None] - z[:, d]
            gradient[1 + d] = -np.vdot(g * apart, apart) / length**3
            if len(by_z):
                by_z[:, d] -= np.einsum("ij,ij->j", g, apart) / length**2
        return gradient


class _PeriodicCovariance(Covariance):
    def __init__(self, kernel: "Kernel", options: Mapping[str, OptionValue], dim: int, values: Array) -> None:
        super().__init__(kernel, options, dim, values)
        self.period = np.asarray(self.keywords.pop(PERIOD.name), float)

    def shape(self, x: Array, z: Array) -> Array:
        # The remainder is exact, so points a whole number of periods apart have the chord 0.
        chords = np.sin(np.pi / self.period * (np.abs(x - z) % self.period))
        return np.asarray(self.kernel.formula(np.abs(chords), **self.keywords).prod(axis=-1))


@dataclass(eq=False)
class Kernel(Component):
    """The formula must treat each element alone, and is called from several threads."""

    kind = "kernel"
    built_in: ClassVar[tuple[Parameter, ...]] = ()
    offers: ClassVar[tuple[str, ...]] = ()
    covariance: ClassVar[type[Covariance]] = Covariance

    formula: Formula
    _: KW_ONLY
    parameters: Sequence[Parameter] = ()

    def describe(self) -> pb.Info:
        info = self.info(self.formula, self.offers)
        info.parameters.extend(p.describe() for p in (VARIANCE, *self.built_in, *self.parameters))
        return info


class Pairwise(Kernel):
    """The kernel variance·formula(x, z), whose arguments broadcast and have a point along the last axis."""


class Radial(Kernel):
    """The stationary kernel variance·formula(r), where r is an array of distances in lengthscales."""

    built_in = (LENGTHSCALES,)
    covariance = _RadialCovariance


class Periodic(Kernel):
    """The kernel variance·Π_d formula(r_d), with the chords r_d = |sin(π·(x_d − z_d)/period_d)|.

    Any profile that is valid in the plane gives a valid periodic kernel.
    """

    built_in = (PERIOD,)
    offers = ("periodic",)
    covariance = _PeriodicCovariance
