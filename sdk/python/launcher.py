#!python
"""The wheel's gpx command."""

from gpx._program import become

become()
