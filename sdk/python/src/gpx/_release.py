"""The release of gpx that this package belongs to."""

__version__ = "0.1.0"
PROTOCOL = 2
