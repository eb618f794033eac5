import pytest

from nightcap.base.text.echoes import is_echo

KNOWN = "Use pnpm in the web app."


@pytest.mark.parametrize("text", ["use  pnpm in the web app", f"Recalled from memory: “{KNOWN}”"])
def test_known_text_with_nothing_new_is_an_echo(text):
    assert is_echo(text, KNOWN)


@pytest.mark.parametrize("text", ["Note: do not use pnpm in the web app.", f"{KNOWN} Version 9.", "Use pnpm.", ""])
def test_any_other_word_is_news(text):
    assert not is_echo(text, KNOWN)
