"""Mean functions from one NumPy function each."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass

import numpy as np

from gpx.plugin.component import Component, Parameter, keyword
from gpx.plugin.kernel import Formula
from gpx.plugin.wire import Array
from gpx.v2 import component_pb2 as pb


@dataclass(eq=False)
class Mean(Component):
    """A parametric model of one output, in the data's units.

    The formula gets each variable as a keyword, with an array of its values. It must treat each element alone,
    and is called from several threads.
    """

    kind = "mean"

    formula: Formula
    _: KW_ONLY
    variables: Sequence[str]
    parameters: Sequence[Parameter] = ()

    def describe(self) -> pb.Info:
        info = self.info(self.formula)
        info.variables.extend(self.variables)
        info.parameters.extend(p.describe() for p in self.parameters)
        return info

    def values(self, x: Array, parameters: Array, settings: Sequence[pb.Setting]) -> Array:
        """x has a column for each variable."""
        names = [*self.variables, *(p.name for p in self.parameters)]
        arguments = dict(zip(map(keyword, names), [*x.T.copy(), *parameters], strict=True))
        with np.errstate(all="ignore"):  # NaN says that the model has no value there.
            return self.formula(**arguments, **self.keywords(settings))
