"""Cutting a text into sentences and clauses. Code spans, quotations and brackets stay whole."""

import re
from itertools import pairwise

_PROTECTED = re.compile(r"```.*?```|`[^`\n]*`|\"[^\"\n]*\"|“[^“”\n]*”|\([^()\n]*\)", re.DOTALL)
_SENTENCE_END = re.compile(
    r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\bDr)(?<!\bMr)(?<!\bMrs)(?<!\bSt)(?<!\bJr)(?<!\b[A-Z])(?<!\bapprox)"
    # A verb shows that the mark before it ended a name, as in "Yahoo! was".
    r"(?<!^\d)[.!?](?! (?:is|was|has) )\s+|;\s+|[。！？；]|\n+"
)
# Only where a match ends counts. Starting with a run, such as of spaces, would take quadratic time.
_CLAUSE_END = re.compile(r"[,:]\s+|\s[-–—]+\s+|[，：]|\s(?=\()|(?<=\))\s+")
_JOINER = re.compile(
    r"\s(?=(?:and|but|because|since|so|which|while|whereas|although|though|after|until|otherwise|plus)\s)"
)
_LEADING_JOINER = re.compile(
    r"^(?:(?:and|but|so|also|plus|oh|anyway|btw|by the way|separately|unrelated(?:ly)?|while|whereas|however"
    r"|additionally|in addition|besides|meanwhile)\b[,:]?\s+|[-*•]\s+)+",
    re.IGNORECASE,
)

Span = tuple[int, int]


def _cut(text: str, *patterns: re.Pattern[str]) -> list[Span]:
    masked = _PROTECTED.sub(lambda match: match[0][0] + "x" * (len(match[0]) - 2) + match[0][-1], text)
    ends = sorted({match.end() for pattern in patterns for match in pattern.finditer(masked)} | {len(text)})
    spans: list[Span] = []
    for start, end in pairwise([0, *ends]):
        if re.search(r"\w", text[start:end]):
            spans.append((start if spans else 0, end))
        elif spans:
            spans[-1] = (spans[-1][0], end)
    return spans or [(0, len(text))]


def sentences(text: str) -> list[str]:
    """Joined, they are the text again."""
    return [text[start:end] for start, end in _cut(text, _SENTENCE_END)]


def clauses(text: str) -> list[str]:
    """Joined, they are the text again."""
    return [text[start:end] for start, end in _cut(text, _SENTENCE_END, _CLAUSE_END, _JOINER)]


def is_joiner(word: str) -> bool:
    """Whether `clauses` cuts before this word."""
    return _JOINER.match(f" {word} ") is not None


def statements(text: str) -> list[str]:
    """Sentences, cut again at each ", and" that has a few words on both sides."""
    joined = re.compile(r"(?<=\S{1},) (?=(?:and|plus|also) (?:\S+ ){3})")
    return [sentence[start:end] for sentence in sentences(text) for start, end in _cut(sentence, joined)]


def standalone(piece: str) -> str:
    """A piece as a sentence of its own: no joining word before it, and a full stop after it."""
    text = _LEADING_JOINER.sub("", piece.strip()).rstrip(" ,;:–—，；").removesuffix(" -")
    if re.match(r"[a-z]+ ", text) and text.split()[0] in _CAPITALISABLE:
        text = text[0].upper() + text[1:]
    return f"{text}." if re.search(r"(?:^| )[A-Za-z0-9%]+[)\"]?$", text) else text


# Any other first word may be a command or a package, whose case matters.
_CAPITALISABLE = frozenset(
    "the a an all every each we our i my it its this that these those never always do don't no only use "  # noqa: SIM905
    "on in for if when there".split()
)
