"""The parts of a text that must be spelt exactly: numbers, units, names, identifiers, paths and code spans."""

import re
from functools import lru_cache

from .terms import CODE_SPAN, TOKEN, identifiers, names, numbers, words

_BOLD = re.compile(r"\*\*(?=\w)")
_FOLDER = re.compile(r"(?<![\w./-])[\w.-]+/(?![\w.*])", re.ASCII)
_NUMBER = re.compile(r"\d+(?:[.:]\d+)*")
_UNIT = re.compile(r"(?<=\d)[A-Za-z]{1,3}\b")
_QUOTATION = re.compile(r"""(?<!\w)(?:"[^"\n]+"|'[^'\n]+')(?!\w)""")


@lru_cache(maxsize=4096)
def literals(text: str) -> frozenset[str]:
    """Each counts once: the number inside an identifier, or the flag inside a code span, is not another."""
    prose = _BOLD.sub("", CODE_SPAN.sub(" ", text))
    spelt = identifiers(prose) | set(_FOLDER.findall(prose))
    rest = TOKEN.sub(lambda token: "x" if token[0].rstrip(".:-*") in spelt else token[0], prose)
    return frozenset({*CODE_SPAN.findall(text), *spelt, *numbers(rest), *names(rest)})


@lru_cache(maxsize=256)
def _whole(text: str) -> tuple[frozenset[str], frozenset[str]]:
    """Its words, and what it spells out whole. These spare a long text one search for each literal."""
    plurals = {f"{name}s" for name in names(text)}
    return frozenset(words(text)), identifiers(text) | frozenset(_FOLDER.findall(text)) | plurals


@lru_cache(maxsize=256)
def _folded(text: str) -> str:
    return text.casefold()


def holds(text: str, literal: str) -> bool:
    """An identifier's case matters, a name's does not."""
    if _NUMBER.fullmatch(literal):
        return literal in numbers(text)
    known_words, spelt = _whole(text)
    if literal in spelt or (literal.isalpha() and literal.casefold() in known_words):
        return True
    if literal.istitle() and literal.isalpha():
        text = _folded(text)
        literal = literal.casefold()
    stem = literal.removesuffix("s") if literal[:-1].isupper() else literal
    if stem not in text:
        return False
    before = r"(?<!\w)" * literal[0].isalnum()
    plural = "" if " " in literal else "s?"  # A command has none.
    after = rf"{plural}(?!\w)" * literal[-1].isalnum()
    return re.search(before + re.escape(stem) + after, text, re.ASCII) is not None


def absent(wanted: str, text: str) -> list[str]:
    """The literals of `wanted` that the text lacks."""
    return sorted(literal for literal in literals(wanted) if not holds(text, literal))


def _is_edited_span(code: str, sources: str) -> bool:
    """One of the sources' code spans, with some of its arguments exchanged for others from the sources."""
    parts = code.split()
    has_a_model = any(len(set(parts) & set(known.split())) > len(parts) / 2 for known in CODE_SPAN.findall(sources))
    return has_a_model and all(holds(sources, part) for part in parts)


def unfounded(text: str, sources: str) -> list[str]:
    """The literals, units and quotations of a text that its sources lack."""
    invented = [literal for literal in absent(text, sources) if not _is_edited_span(literal, sources)]
    known_units = {*_UNIT.findall(sources), *sources.replace(",", " ").replace(".", " ").split()}
    units = [unit for unit in _UNIT.findall(text) if unit not in known_units]
    quotations = [quotation for quotation in _QUOTATION.findall(text) if quotation not in sources]
    return invented + units + quotations


def without_stray_backticks(text: str, sources: str) -> str:
    """A model likes to mark as code what its source did not."""
    known = CODE_SPAN.findall(sources)

    def marked(span: re.Match[str]) -> str:
        is_code = any(span[1] in code for code in known) or _is_edited_span(span[1], sources)
        return span[0] if is_code or not holds(sources, span[1]) else span[1]

    return CODE_SPAN.sub(marked, text)
