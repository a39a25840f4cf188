#!/usr/bin/env python3
"""A gpx plugin that serves the mean function {{name}}. Use it as in

gpx fit log.csv --inputs pump --outputs height --mean 'height = {{name}}(level=height@1, inflow=pump@1)'
"""

import numpy as np

from gpx import plugin


def next_level(level: plugin.Array, inflow: plugin.Array, gain: float, outflow: float) -> plugin.Array:
    """the next level of a tank that drains by Torricelli's law"""
    return level + gain * inflow - outflow * np.sqrt(np.maximum(level, 0))


# All is in the data's own units. The function must have a value wherever a simulation may stray.
component = plugin.Mean(
    "{{name}}",
    next_level,
    variables=["level", "inflow"],
    parameters=[
        plugin.Parameter("gain", 1, "rise in one step for a unit of inflow", min=0, max=1e6),
        plugin.Parameter("outflow", 0.1, "fall in one step at a level of 1", min=0, max=1e6),
    ],
)

if __name__ == "__main__":
    plugin.serve(component)
