"""The release of gpx that this package belongs to. `make version` copies its number from sdk.Version."""

__version__ = "0.2.0"
PROTOCOL = 2
