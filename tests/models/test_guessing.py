"""Guesses, with a word for a token."""

import re

import pytest

from nightcap.models.chat.llama.guessing import Guesser

STORY = "Lost an hour. So the export runs on weekdays in the Berlin office at v1.2 only. Moving on."


def guess(likely, written, source=""):
    likely, written, source = (re.findall(r" ?\w+| ?\W", text) for text in (likely, written, source))
    return "".join(Guesser(likely, source, str).after(written))


@pytest.mark.parametrize(
    ("written", "guessed"),
    [
        ("", ""),
        ("The", ""),
        ("The export runs", " on weekdays in the Berlin office at"),
        ("It runs in the", " Berlin office at v1.2 only"),
        ("the Berlin office", " at v1.2 only."),
        ("v1.2 only.", ""),
        ("Nothing", ""),
    ],
)
def test_the_longest_match_is_continued_to_the_end_of_its_sentence(written, guessed):
    assert guess(STORY, written) == guessed


def test_a_single_sentence_is_guessed_from_its_start():
    assert guess("The queue holds 8 jobs.", "") == "The queue holds"


def test_the_source_is_used_where_the_likely_reply_has_no_match():
    assert guess("The queue holds 8 jobs.", "The queue holds 12 at", source="Made it 12 at most") == " most"
