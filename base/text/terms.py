"""The words, numbers, names and identifiers of a text, read without a model."""

import re
import unicodedata
from collections import Counter
from functools import lru_cache

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\u0e00-\u0e7f"
_WORD = re.compile(rf"[{_UNSPACED}]+|[^\W_{_UNSPACED}]+(?:'[a-z]+)?")
# Anything longer is data, on which the stemmer can take quadratic time.
_LONGEST_WORD = 80
_NUMBER = re.compile(r"\d+(?:[.:]\d+|,\d{3}(?!\d))*")
TOKEN = re.compile(r"[A-Za-z0-9_./:=@#$%+*~\\-]+")
CODE_SPAN = re.compile(r"`([^`\n]+)`")
_IDENTIFIER = re.compile(
    r"^--?[A-Za-z]|^[./~$#@][\w.]*[A-Za-z]|\w[_/=@\\]+\w|[A-Za-z][.:]+[A-Za-z]{2}"
    r"|[a-z][A-Z]|[A-Z]{2}|[A-Za-z]-?\d"
)
_CAPITALISED = re.compile(r"(?<=[\w,)] )[A-ZÀ-Þ][\w+#]+")
_NEGATION = re.compile(
    r"\b(?:not|no|never|none|nobody|nothing|neither|nor|cannot|without|avoid\w*|forbid\w*|banned"
    r"|dont|cant|wont|doesnt|isnt|nicht|kein\w*|nie|niemals|nunca|jamais|pas|não)\b|n't\b|[不没无禁]|ない"
)
_NUMBER_WORDS = {
    "zero": "0", "two": "2", "twice": "2", "three": "3", "four": "4", "five": "5", "six": "6", "seven": "7",
    "eight": "8", "nine": "9", "ten": "10", "eleven": "11", "twelve": "12", "thirteen": "13", "fourteen": "14",
    "fifteen": "15", "sixteen": "16", "seventeen": "17", "eighteen": "18", "nineteen": "19", "twenty": "20",
    "thirty": "30", "forty": "40", "fifty": "50", "sixty": "60", "ninety": "90",
}  # fmt: skip
STOP_WORDS = frozenset(
    """a about again all also am an and any are as at be because been being but by can could did do does
    don't doesn't each every for from get gets got had has have he her here him his how i i'd i'll i'm i've
    if in into is isn't it it's its just let's me much my no not now of on or our ours over really s she should
    since so some still such t than that that's the their them then there there's these they this those
    to too up us very via was we we're we've were what when where which while who whom whose why will with
    would you you're your""".split()  # noqa: SIM905
)


def _fold(text: str) -> str:
    return unicodedata.normalize("NFKC", text).replace("’", "'").casefold()


def words(text: str) -> list[str]:
    """Lower-cased words in order. A script written without spaces gives overlapping character pairs."""
    found: list[str] = []
    for word in _WORD.findall(_fold(text)):
        if len(word) > 2 and re.match(f"[{_UNSPACED}]", word):
            found += [word[i : i + 2] for i in range(len(word) - 1)]
        else:
            found.append(word)
    return found


@lru_cache(maxsize=65536)
def stem(word: str) -> str:
    """Snowball's English stem, so that "deploys" and "deployed" meet. A number in words becomes its digits."""
    if len(word) > _LONGEST_WORD:
        return word
    import snowballstemmer

    # A stemmer holds the word that it works on, so threads cannot share one.
    return str(snowballstemmer.stemmer("english").stemWord(_NUMBER_WORDS.get(word, word)))


@lru_cache(maxsize=8192)
def content_terms(text: str) -> frozenset[str]:
    """The stems of the words that carry meaning."""
    return frozenset(stem(word) for word in words(text) if word not in STOP_WORDS)


@lru_cache(maxsize=8192)
def numbers(text: str) -> frozenset[str]:
    """Numbers in digits or in English words. "One" is left out, since it is so often a pronoun."""
    digits = {number.replace(",", "") for number in _NUMBER.findall(text)}
    return frozenset(digits | {_NUMBER_WORDS[word] for word in words(text) if word in _NUMBER_WORDS})


@lru_cache(maxsize=8192)
def identifiers(text: str) -> frozenset[str]:
    """Flags, paths, variables, versions, acronyms and code spans, spelt as written."""
    tokens = (token.rstrip(".:-*") for token in TOKEN.findall(text))
    return frozenset({token for token in tokens if _IDENTIFIER.search(token)} | set(CODE_SPAN.findall(text)))


def names(text: str) -> frozenset[str]:
    """Words capitalised in mid-sentence."""
    return frozenset(name for name in _CAPITALISED.findall(text) if name.lower() not in STOP_WORDS)


def is_negated(text: str) -> bool:
    return _NEGATION.search(_fold(text)) is not None


def around_negations(text: str) -> list[str]:
    """The text in lower case, cut so that every second part is a negation."""
    return re.split(f"({_NEGATION.pattern})", _fold(text))


def script(text: str) -> str:
    """The writing system: any other than Latin wins from a fifth of the letters, as code is Latin."""
    counts = Counter(unicodedata.name(char, "?").split()[0] for char in text if char.isalpha())
    total = counts.total()
    del counts["LATIN"]
    return counts.most_common(1)[0][0] if counts.total() * 5 > total else "LATIN"


def share(part: frozenset[str], whole: frozenset[str]) -> float:
    """How much of `part` is in `whole`; 1 when `part` is empty."""
    return len(part & whole) / len(part) if part else 1.0


def overlap(first: str, second: str) -> float:
    """The Jaccard overlap of two texts' content terms."""
    a, b = content_terms(first), content_terms(second)
    return len(a & b) / max(1, len(a | b))


def _has_telling_case(token: str, before: str) -> bool:
    """An identifier, a unit or a letter: 500 m is not 500 M."""
    letter = bool(before) and len(token) == 1 and token not in "AaIi"
    unit = token[0].isdigit() or (before[-1:].isdigit() and len(token.rstrip(",;")) <= 2)
    return letter or unit or bool(_IDENTIFIER.search(token))


def equivalent(first: str, second: str) -> bool:
    """Whether two texts differ only in spacing, closing punctuation and the case of ordinary words."""

    def plain(text: str) -> list[str]:
        tokens = re.sub(r"(?<=[^\s./])[.!。]$", "", text.strip()).split()
        pairs = zip(["", *tokens], tokens, strict=False)
        return [token if _has_telling_case(token, before) else _fold(token) for before, token in pairs]

    return plain(first) == plain(second)
