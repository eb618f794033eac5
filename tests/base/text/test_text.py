from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nightcap.base.text import dates, sentences
from nightcap.base.text.diffs import inserted, phrases_only_in
from nightcap.base.text.literals import absent, literals, unfounded, without_stray_backticks

FRIDAY = date(2026, 4, 10)
ODD_TEXT = st.text(st.sampled_from(list('ab A1/_-.,;:`"()\n。')) | st.characters(codec="utf-8"), min_size=1)


@pytest.mark.parametrize(
    ("text", "resolved"),
    [
        ("Frozen since yesterday.", "Frozen since yesterday (2026-04-09)."),
        ("Tomorrow it ships.", "Tomorrow (2026-04-11) it ships."),
        ("It broke two weeks ago.", "It broke two weeks ago (2026-03-27)."),
        ("It moves next month.", "It moves next month (2026-05)."),
        ("We met last Friday.", "We met last Friday (2026-04-03)."),
        ("Call today() or `today`.", None),
        ("It loads yesterday's file.", None),
        ("Bill on the last Friday.", None),
        ("USA Today is a client.", None),
        ("Tomorrow Never Dies is the test clip.", None),
    ],
)
def test_a_relative_date_keeps_its_words(text, resolved):
    assert dates.resolve(text, FRIDAY) == (resolved or text)


@pytest.mark.parametrize(
    ("limit", "last"),
    [
        ("until Tuesday", date(2026, 4, 14)),
        ("this week", date(2026, 4, 12)),
        ("till the end of the month", date(2026, 4, 30)),
        ("for the next 3 weeks", date(2026, 5, 1)),
        ("from 2 April through May 14th", date(2026, 5, 14)),
        ("until 2027-01-05", date(2027, 1, 5)),
        ("until 31 April", None),
        ("during the freeze", None),
    ],
)
def test_the_last_day_that_a_limit_names(limit, last):
    assert dates.last_day(f"No deploys {limit}.", FRIDAY) == last


def test_a_limit_in_january_that_is_written_in_december_is_next_years():
    assert dates.last_day("No deploys until 4 January.", date(2026, 12, 20)) == date(2027, 1, 4)


def test_each_literal_counts_once():
    text = "Run `make -j4 all` on arm64 in tools/ with Bazel, at most 12 times."
    assert literals(text) == {"make -j4 all", "arm64", "tools/", "Bazel", "12"}


@pytest.mark.parametrize(
    ("text", "source", "found"),
    [
        ("It waits 30ms.", "It waits 30s.", ["ms"]),
        ("See PAY-12.", "See PAY-123.", ["PAY-12"]),
        ("Set MAX_Size.", "Set MAX_SIZE.", ["MAX_Size"]),
        ("It prints 'done'.", 'It prints "done".', ["'done'"]),
        ("Run `make -j8 all`.", "Run `make -j4 all`. Use -j8.", []),
        ("Run `make -j8 clean`.", "Run `make -j4 all`. Use -j8.", ["make -j8 clean"]),
        ("PRs need 2 reviews in CI.", "a PR needs two reviews in ci", []),
    ],
)
def test_a_literal_must_be_spelt_as_in_its_source(text, source, found):
    assert unfounded(text, source) == found


def test_only_the_sources_code_spans_stay():
    assert without_stray_backticks("Run `tox` in `docs`.", "Run `tox` in docs.") == "Run `tox` in docs."


def test_the_phrases_that_a_change_drops():
    old, new = "Backups run at 02:00 and go to the cold bucket.", "Backups run at 04:00."
    assert phrases_only_in(old, new) == ["02:00 and go to the cold bucket"]


def test_a_mark_that_ends_a_name_ends_no_sentence():
    first, second = "Acme Inc. is the vendor. ", "Yahoo! was the old one."
    assert sentences.sentences(first + second) == [first, second]


@given(ODD_TEXT.filter(str.strip))
def test_cutting_loses_nothing(text):
    for cut in (sentences.sentences, sentences.clauses, sentences.statements):
        assert "".join(cut(text)) == text


@given(ODD_TEXT)
def test_a_text_holds_its_own_literals(text):
    assert absent(text, text) == []


@pytest.mark.parametrize(
    ("after", "words"),
    [
        ("Sizes are small, extra wide, large.", "extra wide"),
        ("Sizes are small, large or huge.", "or huge"),
        ("Sizes are tiny, small, wide, large.", "tiny wide"),
        ("Reminder: sizes are small, large.", ""),
        ("Sizes are small, wide, huge.", ""),
        ("Sizes are large.", ""),
        ("sizes are small large", ""),
    ],
)
def test_inserted_words_are_found_only_where_nothing_else_differs(after, words):
    assert inserted("Sizes are small, large.", after) == words


@pytest.mark.parametrize("negation", ["not", "no longer"])
def test_a_negation_is_a_phrase_that_the_other_text_lacks(negation):
    assert phrases_only_in(f"Drafts are {negation} indexed.", "Drafts are indexed.") == [negation]


def test_a_command_is_not_held_by_its_plural():
    assert absent("Run `shed tool` first.", "Run `shed tools` first.") == ["shed tool"]
