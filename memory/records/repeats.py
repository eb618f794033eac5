"""Recognising a rule that memory already has, with no model.

Only spelling may differ. Every word that can carry a value, an order or a negation must be the same and in the same
place, because a repeat stored twice costs little and a change taken for a repeat is lost.
"""

import re
import sqlite3
import unicodedata

from ...base.text.terms import identifiers, is_negated, numbers
from ..store.ledger import Ledger
from . import Core, cores

_PREAMBLE = re.compile(r"(?i)^(?:[-*•]\s+)?(?:please,?\s+)?(?:(?:remember|note|reminder|fyi)(?::|\s+that\b)\s*)?")
_TOKEN = re.compile(r"""`([^`]+)`|(?<!\S)"([^"]+)"|(?<!\S)'([^']+)'(?!\w)|(\S+)""")
_CLOSING = re.compile(r"""(?<=[\w)`"'%])[.!。！]+$""")
_SHORT_FORMS = {
    "don't": "do not",
    "doesn't": "does not",
    "didn't": "did not",
    "isn't": "is not",
    "aren't": "are not",
    "mustn't": "must not",
    "shouldn't": "should not",
    "won't": "will not",
    "can't": "can not",
    "cannot": "can not",
    "i'm": "i am",
    "we're": "we are",
    "&": "and",
}
_PHRASES = {"do not": "never", "rather than": "instead of", "prior to": "before", "in order to": "to"}
_SILENT = ("a", "an", "the", "please")
_UNIT = re.compile(r"(?i)(?:[^\W\d]{1,2}|[kmgtp]i?(?:b|bps|bits?|hz|wh|pa))(?:/\w+)?")
# Before one of these, or last, "a" is a name and no article.
_AFTER_A_NAME = re.compile(
    r"(?i)(?:first|last|next|then|only|before|after|and|or|not|is|was|has|to|in|on|at|for|from|with|as|if|when)?\W*"
)
# It has a digit, and is too long to have been a number in words.
_UNSPELT_VALUE = re.compile(r"(?a)(?=.*\d)[\w./:-]{3,40}")
_MOST_WORDS = 16
_RESPELT = frozenset(" ".join([*_SHORT_FORMS.values(), *_PHRASES, *_PHRASES.values()]).split())


def _is_a_symbol(token: str, before: str, after: str) -> bool:
    """A unit or a letter, whose case is its value: 500 m is not 500 M."""
    token = token.strip("(),;:")
    if token[:1].isdigit() or (before[-1:].isdigit() and _UNIT.fullmatch(token)):
        return True
    if token == "a":
        return bool(before and _AFTER_A_NAME.fullmatch(after))
    return bool(before) and len(token) == 1 and token not in "Ii&"


def _word(token: str, before: str, after: str) -> str:
    if re.fullmatch(r"\w.*[\w)]([,;])", token) and not is_negated(token):
        token = token[:-1]
    if identifiers(token) or _is_a_symbol(token, before, after):
        return token
    token = token.casefold()
    if token.isalpha() and token != "twice":
        token = next(iter(numbers(token)), token)
    return "" if token in _SILENT else _SHORT_FORMS.get(token, token)


def _spelling(text: str) -> list[str]:
    text = unicodedata.normalize("NFC", text).translate(str.maketrans("‘’“”", "''\"\"")).strip()
    found = _TOKEN.findall(_CLOSING.sub("", _PREAMBLE.sub("", text)))
    around = ["", *map("".join, found), ""]
    # What is quoted is a value, so its case and its little words count. So is a comma that stands alone.
    spelt = " ".join(
        "".join(quoted) or _word(bare, around[place], around[place + 2]) for place, (*quoted, bare) in enumerate(found)
    )
    spelt = " ".join(spelt.split())
    for phrase, usual in _PHRASES.items():
        spelt = re.sub(rf"(?<!\S){phrase}(?!\S)", usual, spelt)
    return spelt.split()


def _is_polarity(word: str) -> bool:
    return word in ("always", "do", "does") or (word.isascii() and word.isalpha() and is_negated(word))


def _frame(spelling: list[str]) -> list[str]:
    return [re.sub(r"\d+", "0", word) for word in spelling if not _is_polarity(word)]


def _fixed_words(spelling: list[str]) -> list[str]:
    """Those that every spelling of the text has, whatever its numbers."""
    return sorted({word for word in _frame(spelling) if word.isascii() and word.isalpha()} - _RESPELT)


def _having(ledger: Ledger, words: list[str], scope: str, paths: str | None) -> list[sqlite3.Row]:
    """Current cores, those that hold longest first. The words narrow them to a few, however large memory is."""
    source = "terms CROSS JOIN documents ON number = terms.rowid CROSS JOIN cores USING (id) WHERE terms MATCH ?"
    return ledger.all(
        f"SELECT cores.id, cores.content FROM {source if words else 'cores WHERE ?'} AND {cores.CURRENT} "
        "AND cores.scope = ? AND paths IS ? ORDER BY ends_at DESC NULLS FIRST, cores.rowid",
        " ".join(f'"{word}"' for word in words[:_MOST_WORDS]) or "1",
        scope,
        paths,
    )


def same(ledger: Ledger, content: str, scope: str, paths: str | None) -> Core | None:
    """The current core that says this already; of several, the one that holds longest."""
    spelling = _spelling(content)
    values = [word for word in spelling if _UNSPELT_VALUE.fullmatch(word)]
    for core_id, said in _having(ledger, values + _fixed_words(spelling), scope, paths):
        if said == content or (spelling and _spelling(said) == spelling):
            return cores.get(ledger, core_id)
    return None


def changed(ledger: Ledger, core: Core) -> Core | None:
    """The latest other core that says the same but for a number or a negation."""
    spelling = _spelling(core.content)
    fixed = _fixed_words(spelling)
    rows = _having(ledger, fixed, core.scope, core.paths) if fixed else []
    for core_id, said in reversed(rows):
        other = _spelling(said)
        if other != spelling and _frame(other) == _frame(spelling):
            return cores.get(ledger, core_id)
    return None
