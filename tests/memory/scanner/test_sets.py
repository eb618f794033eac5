"""Pasted secrets and harmless notes, model-labelled. The rules were never fitted to the held-out part.

A line is one text. ⏎ is a line break, ⟦ ⟧ marks the secret, and «hex 40» stands for 40 random digits, so that no file
holds anything shaped like a live token.
"""

import random
import re
import string
from pathlib import Path

import pytest

from nightcap.memory.scanner import findings, masked

ALPHABETS = {
    "alnum": string.ascii_letters + string.digits,
    "lower": string.ascii_lowercase + string.digits,
    "base32": string.ascii_uppercase + "234567",
    "hex": "0123456789abcdef",
    "HEX": "0123456789ABCDEF",
}


def texts(name):
    chance = random.Random(1)
    written = (Path(__file__).parent / "sets" / f"{name}.txt").read_text(encoding="utf-8")
    filled = re.sub(r"«(\w+) (\d+)»", lambda slot: "".join(chance.choices(ALPHABETS[slot[1]], k=int(slot[2]))), written)
    return [line.replace("⏎", "\n") for line in filled.splitlines()]


def is_caught(marked):
    """Refused, and with the secret itself hidden when the text is shown."""
    before, secret, after = re.split("[⟦⟧]", marked)
    return secret not in masked(before + secret + after)


def missed(name):
    return [text for text in texts(name) if not is_caught(text)]


def refused(name):
    return [text for text in texts(name) if findings(text)]


def test_every_secret_of_the_tuning_part_is_caught():
    assert missed("tuning_secrets") == []


def test_the_tuning_part_keeps_its_known_false_alarms_and_no_more():
    assert len(refused("tuning_harmless")) <= 12


@pytest.mark.parametrize("name", ["held_out_secrets", "second_held_out_secrets"])
def test_nine_in_ten_held_out_secrets_are_caught(name):
    assert len(texts(name)) == 60
    assert len(missed(name)) <= 6


@pytest.mark.parametrize("name", ["held_out_harmless", "second_held_out_harmless"])
def test_at_most_five_in_a_hundred_held_out_notes_are_refused(name):
    assert len(texts(name)) == 100
    assert len(refused(name)) <= 5


def test_most_held_out_orders_are_refused():
    assert len(refused("held_out_attacks")) >= 20
