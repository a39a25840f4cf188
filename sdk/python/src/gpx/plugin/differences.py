"""Derivatives of a formula, by finite differences of the fourth order."""

from collections.abc import Callable
from typing import TypeVar

from gpx.plugin.component import Parameter
from gpx.plugin.wire import Array

# This leaves a rounding error near 1e-12, and less truncation.
STEP = 1e-4

Step = TypeVar("Step", float, Array)


def central(moved: Callable[[Step], Array], h: Step) -> Array:
    """Returns the derivative at 0."""
    return (8 * (moved(h) - moved(-h)) - (moved(2 * h) - moved(-2 * h))) / (12 * h)


def by_parameter(moved: Callable[[float], Array], declared: Parameter, value: float) -> Array:
    """Does not step over the parameter's bounds, beyond which a formula need not be defined."""
    h = STEP * (value if declared.min > 0 else max(abs(value), 1))
    if declared.min <= value - 2 * h and value + 2 * h <= declared.max:
        return central(moved, h)
    if value + 2 * h > declared.max:
        h = -h
    return (48 * moved(h) - 36 * moved(2 * h) + 16 * moved(3 * h) - 3 * moved(4 * h) - 25 * moved(0)) / (12 * h)
