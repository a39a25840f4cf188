"""Random draws that depend on a seed and on indices alone, as sdk/proto/README.md defines them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import ndtri

from gpx.plugin.wire import Array


@dataclass(frozen=True)
class Keys:
    values: NDArray[np.uint64]  # never a scalar, whose overflow NumPy would warn of

    @staticmethod
    def of(seed: int) -> "Keys":
        return Keys(np.array([seed], np.uint64))

    def at(self, *indices: ArrayLike) -> "Keys":
        """Derives the keys for each index in turn. Arrays of indices broadcast."""
        keys = self
        for index in indices:
            keys = Keys(keys._mixed() + np.atleast_1d(index).astype(np.uint64) * np.uint64(0xD1B54A32D192ED03))
        return keys

    def normal(self) -> Array:
        return np.asarray(ndtri(((self._mixed() >> np.uint64(12)) + 0.5) / 2**52))

    def _mixed(self) -> NDArray[np.uint64]:
        """One round of SplitMix64."""
        x = self.values + np.uint64(0x9E3779B97F4A7C15)
        x = (x ^ x >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
        x = (x ^ x >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
        return x ^ x >> np.uint64(31)
