"""Rules that once held only on the server's routes."""

import pytest

from nightcap.api import Nightcap, Refused


def restating(home, core, words):
    entry = home.add("Seen again today.")
    attach = {"kind": "attach", "source_ids": [entry.id], "target_id": core.id, "restated": words}
    return home.propose([attach]).operations[0]


def test_a_rewording_that_halves_its_core_needs_force(home):
    core = home.remember("It is to be the case that the linter is to be run on all of the code that is in it.")
    operation = restating(home, core, "Run the linter on code.")
    assert home.show(operation.id)[0].objection == "halve it"
    assert "The rewording would halve it." in operation.warnings
    with pytest.raises(Refused, match="halve it"):
        home.approve(operation.id)
    home.approve(operation.id, restate=True)
    assert [core.content for core in home.cores()] == ["Run the linter on code."]


def test_a_reviewer_is_shown_that_a_verbatim_core_would_change(home):
    home.add("No refunds on tickets.", verbatim=True)
    home.sleep("none")
    home.approve("all")
    operation = restating(home, home.cores()[0], "No refunds on tickets at all.")
    assert home.show(operation.id)[0].objection == "change a verbatim core"


@pytest.mark.parametrize(("attempts", "still_marked"), [(1, False), (3, True)])
def test_only_a_final_denial_takes_the_verbatim_mark_off(script, attempts, still_marked):
    with Nightcap(max_attempts=attempts) as home:
        home.add("No refunds on tickets.", verbatim=True)
        home.sleep("none")
        home.deny("all", "Not in these words.")
        assert home.entries()[0].verbatim == still_marked
