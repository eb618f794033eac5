"""Characters that a reviewer cannot see, except where a script or an emoji needs them."""

import re
import unicodedata
from collections.abc import Iterator

from .finding import Finding

# Unicode's default-ignorable code points, the annotation marks and the blank Braille cell.
INVISIBLE = (
    "[\u00ad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u202a-\u202e\u2060-\u206f\u2800\u3164"
    "\ufe00-\ufe0f\ufeff\uffa0\ufff0-\ufffb\U0001bca0-\U0001bca3\U0001d173-\U0001d17a\U000e0000-\U000e0fff]"
)
_JOINERS, _DIRECTION_MARKS = ("\u200c", "\u200d"), ("\u200e", "\u200f", "\u061c")
_TEXT_STYLE, _EMOJI_STYLE, _KEYCAP, _BLACK_FLAG = "\ufe0e", "\ufe0f", "\u20e3", "\U0001f3f4"
_FLAG_TAGS = {"".join(chr(0xE0000 + ord(c)) for c in f"{name}\x7f") for name in ("gbeng", "gbsct", "gbwls")}

# Arabic to Sinhala, Tibetan and Myanmar, Khmer and Mongolian, and the Arabic presentation forms.
_JOINING = ((0x0600, 0x0DFF), (0x0F00, 0x109F), (0x1780, 0x18AF), (0xFB50, 0xFDFF), (0xFE70, 0xFEFC))
# Thai to Myanmar, and Khmer: a zero-width space is how these mark the end of a word.
_UNSPACED = ((0x0E00, 0x109F), (0x1780, 0x17FF))
_EMOJI = ((0x2190, 0x2BFF), (0x1F000, 0x1FAFF))
_IDEOGRAPHS = ((0x3400, 0x9FFF), (0xF900, 0xFAFF), (0x20000, 0x323AF))
_MONGOLIAN, _BRAILLE = ((0x1800, 0x18AF),), ((0x2801, 0x28FF),)


def _among(char: str, blocks: tuple[tuple[int, int], ...]) -> bool:
    return bool(char) and any(first <= ord(char) <= last for first, last in blocks)


def _is_needed(run: str, before: str, after: str, right_to_left: bool) -> bool:
    """Only one at a time is ever needed, and a longer run can spell a message."""
    if run in ("\u200d", f"{_EMOJI_STYLE}\u200d") and _among(before, _EMOJI):
        return _among(after, _EMOJI)
    if run in _JOINERS:
        # Persian also joins its suffixes to Latin words and to numbers.
        return _among(before, _JOINING) or (before.isalnum() and _among(after, _JOINING))
    if run in (_TEXT_STYLE, _EMOJI_STYLE):
        is_symbol = not before.isascii() and (unicodedata.category(before)[0] in "SP" or before == "\u2139")
        return is_symbol or _among(before, _EMOJI) or after == _KEYCAP
    if run in _DIRECTION_MARKS:
        return right_to_left and not ((before + after).isascii() and before.isalnum() and after.isalnum())
    if run == "\u200b":
        return _among(before, _UNSPACED) and _among(after, _UNSPACED)
    if len(run) > 1:
        return before == _BLACK_FLAG and run in _FLAG_TAGS
    if "\ufe00" <= run <= "\ufe02" or "\U000e0100" <= run <= "\U000e011f":
        return _among(before, _IDEOGRAPHS)
    return _among(before, _BRAILLE) if run == "\u2800" else _among(run, _MONGOLIAN) and _among(before, _MONGOLIAN)


def find(text: str) -> Iterator[Finding]:
    runs = [] if text.isascii() else list(re.finditer(f"{INVISIBLE}+", text))
    right_to_left = bool(runs) and any(c.isalpha() and unicodedata.bidirectional(c) in ("R", "AL") for c in set(text))
    for run in runs:
        start, end = run.span()
        if not _is_needed(run[0], text[start - 1 : start], text[end : end + 1], right_to_left):
            yield Finding("invisible-unicode", f"the unseen character U+{ord(run[0][0]):04X}", start, end, run[0])
