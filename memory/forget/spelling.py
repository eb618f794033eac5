"""A text's very words. Only case, spacing and the punctuation of prose are passed over: C++ is not C#."""

import re
import unicodedata

from ...base.text.terms import STOP_WORDS

UNSPACED = "\u3040-\u30ff\u3400-\u9fff\u0e00-\u0e7f"

_BETWEEN_WORDS = r"\s\"“”«»`()\[\]{}、。，！？；：「」（）"
_OPENING, _CLOSING = "'¿¡", "'.,;:!?…"
# In a script without spaces one character is found inside many words, and two words cannot be told apart.
_SHORTEST_UNSPACED = 2
_ANY_ORDER_UP_TO = 2


def is_unspaced(word: str) -> bool:
    return not word.isascii() and bool(re.match(f"[{UNSPACED}]", word))


def very_words(text: str) -> list[str]:
    """A run of a script without spaces is one word."""
    folded = unicodedata.normalize("NFC", text).replace("’", "'").replace("‘", "'").casefold()
    pieces = re.findall(rf"[{UNSPACED}]+|[^{_BETWEEN_WORDS}{UNSPACED}]+", folded)
    stripped = (piece.lstrip(_OPENING).rstrip(_CLOSING) for piece in pieces)
    return [word for word in stripped if word]


def key(text: str) -> str:
    """The same for word-for-word copies."""
    return " ".join(very_words(text)) or text.strip()


def _is_at(wanted: str, word: str) -> bool:
    return wanted == word or (is_unspaced(wanted) and len(wanted) >= _SHORTEST_UNSPACED and wanted in word)


def _in_order(wanted: list[str], words: list[str]) -> bool:
    place = 0
    for each in wanted:
        while place < len(words) and not _is_at(each, words[place]):
            place += 1
        if place == len(words):
            return False
        place += not is_unspaced(each)
    return True


def has_words(text: str, wanted: list[str]) -> bool:
    """Whether each is in the text. Keywords may lie apart, and two in any order; a sentence must be quoted."""
    words = very_words(text)
    if not STOP_WORDS.isdisjoint(wanted):
        # A word in a gap may turn it round: "it is public" is not "it is not public".
        return f" {' '.join(wanted)} " in f" {' '.join(words)} "
    if len(wanted) <= _ANY_ORDER_UP_TO and _in_order(wanted[::-1], words):
        return bool(wanted)
    return _in_order(wanted, words)
