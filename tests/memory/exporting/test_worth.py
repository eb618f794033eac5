"""Which cores the start-up block holds when there is not room for all."""

from datetime import timedelta

import pytest

from nightcap.api import Nightcap
from nightcap.base.times import now

ZONE = "Billing tests need the zone set to UTC."
NOTES = "Release notes go in the changes folder."
STAGING = "Staging is rebuilt on Monday mornings."
LINT = "Lint runs before every single commit."


@pytest.fixture
def home(script):
    """With room for two."""
    with Nightcap(global_budget=100) as opened:
        yield opened


def told(home):
    return [core.content for core in home.context().cores]


@pytest.fixture
def confirm(propose, approved):
    return lambda core: approved(propose("Seen again.", "attach", target=core))


def test_pins_come_first_then_evidence_then_the_newest(home, confirm, caplog):
    zone, notes, _, _ = (home.remember(text) for text in (ZONE, NOTES, STAGING, LINT))
    assert told(home) == [STAGING, LINT]
    confirm(notes)
    assert told(home) == [NOTES, LINT]
    home.pin(zone.id)
    assert told(home) == [ZONE, NOTES]
    home.unpin(notes.id)
    assert told(home) == [ZONE, LINT]
    assert "not fit" not in caplog.text + "".join(home.status().notices)


def test_evidence_from_long_ago_yields_to_what_is_new(home, propose, approved):
    years_ago = [home.add(ZONE, observed_at=now() - timedelta(days=700)) for _ in range(2)]
    approved(propose(ZONE, sources=years_ago))
    home.remember(NOTES)
    home.remember(STAGING)
    assert told(home) == [NOTES, STAGING]


@pytest.mark.parametrize("linked", [False, True])
def test_use_counts_only_from_the_next_sleep(home, linked):
    for text in (ZONE, NOTES, STAGING):
        home.remember(text)
    if linked:
        home.export("memory")
    before = home.context().text
    home.search("billing zone")
    assert home.context(for_text="Why do billing tests need that zone?").cores
    assert home.context().text == before and ZONE not in before
    home.sleep("none")
    assert told(home)[0] == ZONE
    after = home.context().text
    home.sleep("none")
    assert home.context().text == after


def test_a_correction_keeps_the_place_even_from_better_cores(home, confirm):
    zone, notes = home.remember(ZONE), home.remember(NOTES)
    for _ in range(4):
        confirm(notes)
    longer = home.correct(zone.id, "Billing tests need the zone set to Europe/Lisbon, in winter too.")
    assert told(home) == [longer.content]
    home.remember(STAGING)
    assert told(home) == [longer.content]


def test_a_correction_inherits_its_predecessors_worth(home, confirm):
    zone = confirm(confirm(home.remember(ZONE)))
    again = home.correct(home.correct(zone.id, ZONE.replace("UTC", "CET")).id, ZONE.replace("UTC", "WET"))
    home.sleep("none")
    for text in (NOTES, STAGING):
        confirm(home.remember(text))
    assert told(home) == [again.content, STAGING]
