"""Time here is counted in the models' answers, an hour each, so that nothing depends on the machine's speed."""

import time

import pytest

NOTES = [f"Service {name} keeps its state in the {name}-{n} bucket." for n, name in enumerate("abcdefghijkl")]


@pytest.fixture
def night(home, script, monkeypatch):
    """Sleep for so many answers. Gives the report and the answers used."""
    real = time.monotonic

    def spent():
        return len(script.chat.prompts) + len(script.opinion.asked)

    def sleep(answers):
        before = spent()
        monkeypatch.setattr(time, "monotonic", lambda: real() + 3600 * (spent() - before))
        return home.sleep(max_minutes=60 * answers), spent() - before

    return sleep


@pytest.mark.parametrize("answers", [1, 25])
def test_a_short_night_submits_something_until_all_is_done(home, night, answers):
    for note in NOTES:
        home.add(note)
    waiting = [len(NOTES)]
    while waiting[-1]:
        report, _ = night(answers)
        waiting.append(home.status().unslept)
        assert waiting[-1] < waiting[-2]
        assert report.drafts
        assert report.sleep.status == ("stopped" if waiting[-1] else "done")
    assert len(waiting) > 2
    assert sorted(op.content for draft in home.drafts() for op in draft.operations) == sorted(NOTES)


def test_a_long_backlog_does_not_keep_the_sleep_past_its_time(home, night):
    for number in range(100):
        home.add(f"Shard {number} needs fixture set {number}.")
    report, used = night(40)
    assert (report.sleep.status, bool(report.drafts)) == ("stopped", True)
    assert used < 60  # The entries in hand are finished; all of them would take over 400.


def test_old_chatter_does_not_use_up_every_short_night(home, script):
    chatter = [f"Looking at failure {number} now." for number in range(10)]
    script.opinion.tell("lasting", "chatter", *chatter)
    for note in (*chatter, NOTES[0]):
        home.add(note)
    for _ in range(3):
        home.sleep(max_minutes=1e-9)
    assert (home.status().unslept, home.status().pending) == (0, 1)
