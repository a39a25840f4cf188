"""Writes gpx's table of public holidays, and its licence, into a folder. The source is the `holidays` package.

The layout is described in host/series/internal/calendar/regions.go, which reads it.
"""

import gzip
import re
import sys
import unicodedata
import warnings
from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import date
from importlib.metadata import distribution
from itertools import pairwise
from pathlib import Path
from statistics import median_low

import holidays
from holidays.registry import COUNTRIES

FIRST_YEAR, LAST_YEAR = 1950, 2075
# Bridge days are decreed a year or two ahead. A yearly holiday that ends after this has run out of calendar.
LAST_DECREED_YEAR = 2028
# The package's Hindu calendar starts here.
FIRST_HINDU_YEAR = 2001
# Days that no law makes public, and on which the country closes all the same.
CUSTOMARY = {
    "BR": "optional",
    "CA": "government",
    "CH": "optional",
    "DK": "optional",
    "IS": "half_day",
    "SE": "de_facto",
}
# The attributes with which the package wraps a holiday's name.
LABELS = ("observed_estimated_label", "estimated_label", "observed_label", "observed_label_before")
LIEU_SUFFIX = re.compile(r" \((observed|estimated|observed, estimated|in lieu|substitute day)\)")
UNNAMED_DAY_OFF = re.compile(r"Day off \(substituted from .*\)|Substitute Holiday|.* Replacement Holiday")
WEEK = 7
SUNDAY = 6

Events = dict[str, set[date]]


@dataclass
class Region:
    """The holidays of a country or a subdivision, in the years for which the package knows all of them."""

    first: int
    last: int
    events: Events


def plain_name(name: str, labels: list[re.Pattern[str]], names: set[str]) -> str:
    """Returns the name of the holiday that a labelled day stands for."""
    name = LIEU_SUFFIX.sub("", name)
    for label in labels:
        match = label.fullmatch(name)
        if match and match[1] in names:
            return match[1]
    return name


def named_events(source: holidays.HolidayBase) -> Events:
    """Gathers the days of each holiday, whatever labels they have."""
    days = [(day, name) for day in source for name in source.get_list(day)]
    names = {LIEU_SUFFIX.sub("", name) for _, name in days}
    forms = [source.tr(getattr(source, label)) for label in LABELS if hasattr(source, label)]
    labels = [re.compile(re.escape(form).replace("%s", "(.+)")) for form in forms if form != "%s"]
    events: Events = defaultdict(set)
    for day, name in days:
        events[plain_name(name, labels, names)].add(day)
    # Swedish law lists every Sunday, which is the weekly cycle's business.
    events.pop("Sunday", None)
    return dict(events)


def adopt_days_off(events: Events) -> None:
    """Gives each day off that names no holiday to one within a week: one lost to a Sunday, or else the nearest."""
    unnamed = [name for name in events if UNNAMED_DAY_OFF.fullmatch(name)]
    days_off = {day for name in unnamed for day in events.pop(name)}
    named = [(day, name) for name, days in events.items() for day in days]
    for off in days_off:
        near = [
            (not (day.weekday() == SUNDAY and 0 < (off - day).days <= 3), abs((off - day).days), name)
            for day, name in named
            if abs((off - day).days) <= WEEK
        ]
        events.setdefault(min(near)[2] if near else "Day off", set()).add(off)


def season(days: list[date]) -> int:
    """Returns the usual day of the year."""
    return median_low(day.timetuple().tm_yday for day in days)


def follow_renamings(events: Events) -> None:
    """Joins a holiday to the one that takes its place a year later, as the King's Birthday did the Queen's."""
    years = {name: {day.year for day in days} for name, days in events.items()}
    yearly = sorted((name for name in events if len(years[name]) > 1), key=lambda name: (max(events[name]), name))
    for old in yearly:
        end = max(years[old])
        before = season(sorted(events[old])[-5:])
        heirs = [
            (abs(season(sorted(day for day in events[new] if day.year > end)[:5]) - before), new)
            for new in yearly
            if end + 1 in years[new] and not years[new] & {end, end - 1}
        ]
        distance, heir = min(heirs, default=(WEEK, ""))
        if distance < WEEK:
            events[heir] |= events.pop(old)


def region_of(source: holidays.HolidayBase) -> Region:
    """Reads a source, and leaves out the years that one of its lunar calendars does not reach."""
    events = named_events(source)
    adopt_days_off(events)
    follow_renamings(events)
    first, last = max(FIRST_YEAR, source.start_year), min(LAST_YEAR, source.end_year)
    for days in events.values():
        years = {day.year for day in days}
        end = max(years)
        if LAST_DECREED_YEAR < end < LAST_YEAR - 2 and years >= {end - 1, end - 2, end - 3}:
            last = min(last, end)
            if min(years) == FIRST_HINDU_YEAR:
                first = max(first, FIRST_HINDU_YEAR)
    return Region(first, last, events)


def read(country: str, subdivision: str | None = None) -> Region:
    """Returns the days off of a country, or of a part of it."""
    categories = [holidays.country_holidays(country).default_category]
    if country in CUSTOMARY:
        categories.append(CUSTOMARY[country])
    years = range(FIRST_YEAR, LAST_YEAR + 1)
    return region_of(holidays.country_holidays(country, subdivision, years, language="en_US", categories=categories))


def add_widespread(country: Region, parts: list[Region]) -> None:
    """Adds the days that two thirds of the subdivisions have. Without them, GB would lack Easter Monday."""
    national = {day for days in country.events.values() for day in days}
    names: dict[date, Counter[str]] = defaultdict(Counter)
    keepers: Counter[date] = Counter()
    for part in parts:
        keepers.update({day for days in part.events.values() for day in days})
        for name, days in sorted(part.events.items()):
            for day in days:
                names[day][name] += 1
    for day, count in keepers.items():
        if len(parts) > 2 and 3 * count >= 2 * len(parts) and day not in national:
            country.events.setdefault(names[day].most_common(1)[0][0], set()).add(day)


def lines(code: str, region: Region, aliases: list[str], country: Region | None = None) -> list[str]:
    """Writes a region. A subdivision lists only the holidays in which it differs from its country."""
    inherited = country.events if country else {}
    parent = code.partition("-")[0] if country else ""
    out = [f"#{code}\t{region.first}\t{region.last}\t{parent}\t{' '.join(aliases)}"]
    for name in sorted(region.events.keys() | inherited.keys()):
        days = region.events.get(name, set())
        if days != inherited.get(name):
            numbers = [0, *sorted(day.toordinal() - 1 for day in days)]
            out.append(name + "\t" + " ".join(str(later - earlier) for earlier, later in pairwise(numbers)))
    return out


def code_of(country: str, subdivision: str) -> str:
    """Spells a subdivision as one can type it: a few are named, and not coded."""
    letters = unicodedata.normalize("NFKD", subdivision).encode("ascii", "ignore").decode()
    return f"{country}-{letters}".upper().replace(" ", "-")


def table() -> list[str]:
    """Returns the lines for the euro area's banks, and for every country that has holidays."""
    bank = holidays.financial_holidays("ECB", years=range(FIRST_YEAR, LAST_YEAR + 1), language="en_US")
    out = lines("ECB", region_of(bank), ["TARGET"])
    for name, code, *others in sorted(COUNTRIES.values(), key=lambda entry: entry[1]):
        country = read(code)
        if not country.events:
            continue
        parts = {part: read(code, part) for part in holidays.country_holidays(code).subdivisions}
        add_widespread(country, list(parts.values()))
        out += lines(code, country, [name.upper(), *others])
        for part, region in parts.items():
            out += lines(code_of(code, part), region, [], country)
    return out


def main() -> None:
    """Writes the same bytes for the same release of the package."""
    # It warns of the years that its calendars do not reach, which region_of finds for itself.
    warnings.simplefilter("ignore")
    folder = Path(sys.argv[1])
    text = "\n" + "\n".join(table()) + "\n"
    (folder / "current.txt.gz").write_bytes(gzip.compress(text.encode(), mtime=0))
    package = distribution("holidays")
    credit = f"gpx's table of public holidays is generated from the Python package holidays {package.version}.\n\n"
    (folder / "LICENSE").write_text(credit + (package.read_text("licenses/LICENSE") or ""))


if __name__ == "__main__":
    main()
