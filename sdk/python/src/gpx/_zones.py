"""Time zones of any library, by the names that gpx knows."""

import contextlib
import zoneinfo
from datetime import UTC, datetime, timedelta, tzinfo

# A zone without a name is compared with the named ones on each day of the data, and on so many after it.
PROBED_DAYS = 5 * 366


def named(name: str) -> tzinfo | None:
    """Returns the zone with an IANA name or an offset such as +01:00."""
    with contextlib.suppress(zoneinfo.ZoneInfoNotFoundError, ValueError, OSError):
        return zoneinfo.ZoneInfo(name)
    with contextlib.suppress(ValueError):
        return datetime.strptime(name, "%z").tzinfo
    return None


def name_of(zone: tzinfo, first: datetime, last: datetime) -> str | None:
    """Returns an IANA name for a zone, given the span of the data. A fixed offset needs none."""
    # These are where zoneinfo, pytz and dateutil keep it.
    for kept in getattr(zone, "key", None), getattr(zone, "zone", None), getattr(zone, "_filename", None), str(zone):
        name = str(kept).rpartition("zoneinfo/")[2]
        if kept and isinstance(named(name), zoneinfo.ZoneInfo):
            return name
    days = (last - first).days + PROBED_DAYS
    probes = [first.replace(tzinfo=UTC) + timedelta(day) for day in range(days)]
    offsets = [probe.astimezone(zone).utcoffset() for probe in probes]
    if len(set(offsets)) == 1:
        return None
    for name in sorted(zoneinfo.available_timezones()):
        candidate = zoneinfo.ZoneInfo(name)
        if all(probe.astimezone(candidate).utcoffset() == at for probe, at in zip(probes, offsets, strict=True)):
            return name
    return None
