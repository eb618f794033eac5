from datetime import UTC, datetime

import pytest

from nightcap.base.errors import InvalidInput
from nightcap.base.times import AmbiguousDate, parse_time


@pytest.mark.parametrize(
    "given",
    [
        "2026-03-14T09:30Z", "2026-03-14 10:30:00 +0100", "2026-03-14 10:30:00 +0100 CET", "14 Mar 2026 04:30 EST",
        "Sat, 14 Mar 2026 09:30:00 GMT", "Sat Mar 14 2026 10:30:00 GMT+0100 (Central European Time)",
        1773480600, "1773480600000", 1773480600000000, "/Date(1773480600000)/",
    ],
)  # fmt: skip
def test_one_instant(given):
    assert parse_time(given) == datetime(2026, 3, 14, 9, 30, tzinfo=UTC)


@pytest.mark.parametrize(
    "given",
    [
        "2026/3/14 18:00", "14/03/2026 18:00", "3/14/26 6:00 PM", "14.03.2026 18:00", "March 14th, 2026 at 6pm",
        "14-Mar-26 18:00", "2026年3月14日 18:00", "20260314180000", 46095.75, "46095,75",
    ],
)  # fmt: skip
def test_a_time_with_no_zone_is_local(given):
    assert parse_time(given) == datetime(2026, 3, 14, 18).astimezone()


@pytest.mark.parametrize("given", ["01/02/2026", "1-2-2026 10:00", "26-03-14"])
def test_an_ambiguous_date_is_not_guessed(given):
    with pytest.raises(AmbiguousDate):
        parse_time(given)


@pytest.mark.parametrize(
    "given",
    ["March 2026", "9:30", "yesterday", "2026-25-03", "31/02/2026", "1/2 2026", "2026-03-14 09:30 IST", "1.77E+12", 7],
)
def test_what_is_not_a_whole_time_is_refused(given):
    with pytest.raises(InvalidInput, match="is not a time"):
        parse_time(given)
