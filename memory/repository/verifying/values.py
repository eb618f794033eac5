"""Where a core states a constant's value."""

import re

_SENTENCE = re.compile(r"(?:[^.!?\n]|[.!?](?=\S))+")
_NUMBER = re.compile(r"(?<![\w.,-])-?\d+(?:[,_]\d{3})*(?:\.\d+)*(?![.,]?\d)")
_FOLLOWS_NAME = re.compile(r"[^\d,;]{0,24}")


def plain(value: str) -> str:
    """The same for 10_000, 10,000 and 10000.0, and for True and true."""
    if _NUMBER.fullmatch(value):
        digits = re.sub("[,_]", "", value)
        return digits.removesuffix(".0") if digits.count(".") == 1 else digits
    return value.lower() if value.lower() in ("true", "false") else value


def _within(text: str, start: int, end: int, value: str) -> list[tuple[int, int]]:
    if _NUMBER.fullmatch(value):
        pattern = _NUMBER
    else:
        pattern = re.compile(rf"(?<![\w./-]){re.escape(value)}(?![\w/-]|\.\w)", re.IGNORECASE)
    return [match.span() for match in pattern.finditer(text, start, end) if plain(match[0]) == plain(value)]


def spans(text: str, name: str, value: str) -> list[tuple[int, int]]:
    """In the sentences that name the constant: the place right after the name, else every place."""
    found = []
    named = re.compile(rf"(?<!\w){re.escape(name)}(?!\w)", re.ASCII)
    for sentence in _SENTENCE.finditer(text):
        mention = named.search(text, *sentence.span())
        if mention:
            places = [span for span in _within(text, *sentence.span(), value) if span != mention.span()]
            after = [span for span in places if span[0] >= mention.end()]
            is_next = after and _FOLLOWS_NAME.fullmatch(text, mention.end(), after[0][0])
            found += after[:1] if is_next else places
    return found


def as_stated(text: str, name: str, value: str) -> str:
    start, end = spans(text, name, value)[0]
    return text[start:end]


def spelt_like(value: str, stated: str) -> str:
    return f"{int(value):,}" if "," in stated and value.isdigit() else value
