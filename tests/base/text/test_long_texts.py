"""Texts of the longest length that is stored. In quadratic time, each would take minutes."""

from datetime import date

import pytest

from nightcap.base.text.dates import resolve
from nightcap.base.text.literals import absent
from nightcap.base.text.sentences import clauses


@pytest.mark.parametrize("run", [" ", ".", "“"])
def test_a_run_of_one_mark_is_cut_nowhere(run):
    text = f"a{run * 99_000}b"
    assert clauses(f"{text}, c") == [f"{text}, ", "c"]


def test_marks_before_the_first_word_stay_with_it():
    assert clauses(". " * 49_000 + "a. b") == [". " * 49_000 + "a. ", "b"]


def test_one_lost_literal_is_found_among_thousands():
    kept = " ".join(f"key_{number}" for number in range(10_000))
    assert absent(f"{kept} key_lost", kept) == ["key_lost"]


def test_each_of_thousands_of_dates_is_resolved():
    assert resolve("Today; " * 14_000, date(2026, 4, 1)) == "Today (2026-04-01); " * 14_000
