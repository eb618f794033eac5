"""Memories as the items of a Markdown list, and any text read back as items without losing a character."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass

from ..records import Core

_MENTION = r"(?<![^\W_])\\?@(?=\S)"
_CODE_OR_MENTION = re.compile(
    r"(?P<safe>^(?P<fence>`{3,})[^`\n]*\n(?:(?![ \t]*(?P=fence)).*\n)*(?P=fence)$"
    r"|\\[\\`]|(?P<ticks>`+)(?!`)[^\n]*?(?<!`)(?P=ticks)(?!`))"
    rf"|(?P<stray>`+)|(?P<mention>{_MENTION}[^\s`]*?)(?=[.,;:!?)]*(?:[\s`]|$))",
    re.MULTILINE,
)
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_BULLET = re.compile(r" ?(?:[-*+•]|\d{1,3}[.)])[ \t\xa0]+(?=\S)")
_DECORATION = re.compile(r"\s*(?:#{1,6}\s.*|[-*_=+]+)?\s*")
_COMMENT = r"<!--(?:(?!-->).)*-->"
# One that opens in mid-line cannot outlast its paragraph or item.
_INLINE_COMMENT = r"<!--(?:(?!-->|\n\s*\n|\n ?[-*+][ \t]).)*-->"
_LINE_WITH_COMMENTS = re.compile(
    rf"(?s)(?:[ \t]*{_COMMENT})?(?:`+[^`\r\n]*`+|{_INLINE_COMMENT}|[^\r\n])*(?:\r\n|\r|\n|\Z)"
)
_CODE_OR_COMMENT = re.compile(
    r"(?s)(?P<code>(?P<fence>```+|~~~+).*?(?P=fence)|(?P<ticks>`+)[^\r\n]*?(?P=ticks))"
    rf"|(?<!\s)\s*{_COMMENT}(?!\w)|{_COMMENT}"
)
_COMMENT_PARTS = re.compile(r"(?s)<!--(?:(?!<!--|-->).)*-->|<!--|-->")
_FOR_PATHS = re.compile(r"For files matching `([^`\n]+)`: ")
_FENCES = ("```", "~~~")


@dataclass(frozen=True)
class Piece:
    """A run of whole lines: one memory, or what stands between memories."""

    raw: str
    text: str = ""
    """Empty for a blank line, a heading or a comment."""
    paths: str | None = None
    topic: str | None = None
    repeat: int = 0
    """How often the same words stand above it, in a file where that makes it another memory."""


def _inert(match: re.Match[str], allowed: Collection[str]) -> str:
    if match["safe"] or match[0] in allowed:
        return match[0]
    if match["stray"]:  # It would pair with the backtick that is put before a mention.
        return "\\`" * len(match[0])
    lead = match.string[: match.start()]
    # A lone backslash would escape the backtick that opens the span.
    is_escaping = lead.endswith("\\") and (len(lead) - len(lead.rstrip("\\"))) % 2 == 1
    before = lead.endswith("`") or is_escaping
    after = match.string[match.end() :].startswith("`")
    return f"{' ' * before}`{match[0]}`{' ' * after}"


def for_paths(content: str, paths: str | None) -> str:
    return f"For files matching `{' '.join(paths.replace('`', ' ').split())}`: {content}" if paths else content


def scoped(text: str) -> tuple[str, str | None]:
    """The content and the glob that `for_paths` joined."""
    found = _FOR_PATHS.match(text)
    return (text[found.end() :], found[1]) if found else (text, None)


def _mentions(text: str) -> list[str]:
    return [match[0] for match in _CODE_OR_MENTION.finditer(text) if match["mention"]]


def inert(text: str, before: str = "", *, are_renamed: bool = False) -> str:
    """No comment or `@` import survives as one, but for those that the user had in the words `before`.

    If those `are_renamed`, as many as before survive under their new names.
    """
    if re.search(_MENTION, text):
        old, new = _mentions(before), _mentions(text)
        allowed = set(new if are_renamed and len(new) == len(old) else old)
        text = _CODE_OR_MENTION.sub(lambda match: _inert(match, allowed), text)
    if "<!--" in before and _COMMENT_PARTS.findall(text) == _COMMENT_PARTS.findall(before):
        return text
    return text.replace("<!--", "<\\!--").replace("-->", "--\\>")


def item(content: str, paths: str | None = None) -> str:
    """Every line after the first is indented."""
    text = "\n".join(line.rstrip() for line in for_paths(content, paths).strip().splitlines())
    return "- " + re.sub(r"\n(?=.)", "\n  ", inert(text)) + "\n"


def with_lead_in(core: Core) -> str:
    """An adopted item keeps its lead-in at the end of its topic. Without "Never:" it would say the opposite."""
    lead = (core.topic or "").rpartition(" > ")[2]
    if not lead.endswith(":") or core.content.startswith(lead):
        return core.content
    return lead + ("\n" if core.content.startswith(_FENCES) else " ") + core.content


def item_of(core: Core) -> str:
    return item(with_lead_in(core), core.paths)


def section(heading: str, items: Iterable[str], budget: int) -> list[str]:
    """None or one, with as many of the items as fit."""
    kept = []
    for each in items:
        if len(each) <= budget:
            kept.append(each)
            budget -= len(each)
    return [f"## {heading}\n{''.join(kept)}"] if kept else []


def lines(text: str) -> list[str]:
    """Unlike `splitlines`, only what an editor takes for the end of a line."""
    return _LINE.findall(text)


def uncommented(text: str) -> str:
    """`item` escapes a memory's own comments, so any that is found is the user's."""
    if "<!--" not in text:
        return text
    # With an end after it all, no comment that is left open is searched to the last line again and again.
    end = text.rfind("-->")

    def kept(match: re.Match[str]) -> str:
        return match[0] if match.end() > end + 3 else match["code"] or ""

    return _CODE_OR_COMMENT.sub(kept, text + "-->").removesuffix("-->")


def comments_in(piece: Piece, newline: str) -> list[Piece]:
    """What stays of an item when it goes."""
    return [Piece(match[0].strip() + newline) for match in _CODE_OR_COMMENT.finditer(piece.raw) if not match["code"]]


def _is_decoration(line: str) -> bool:
    return bool(_DECORATION.fullmatch(uncommented(line)))


def _wraps(previous: str, line: str) -> bool:
    """Whether an unindented line goes on with a paragraph, rather than being a memory of its own."""
    return not _BULLET.match(line) and line[0].islower() and previous.rstrip()[-1:] not in ".!?。"


def _runs(text: str) -> Iterator[list[str]]:
    run: list[str] = []
    blanks: list[str] = []
    fence, position = "", 0
    while position < len(text):
        match = (_LINE if fence else _LINE_WITH_COMMENTS).match(text, position)
        if match is None:
            break
        line = match[0]
        position = match.end()
        if fence:
            run.append(line)
            fence = "" if line.startswith(fence) else fence
        elif line[0].isspace() and not uncommented(line).strip():  # The item may go on after an indented comment.
            blanks.append(line)
        else:
            fence = line[:3] if line.startswith(_FENCES) and line[:3] not in line.lstrip(line[0]) else ""
            prose = bool(run) and not blanks and not _BULLET.match(run[0]) and _wraps(run[-1], line)
            if run and not _is_decoration(run[0]) and (fence or prose or line.startswith(("  ", "\t"))):
                run += [*blanks, line]
            else:
                yield from filter(None, (run, *([blank] for blank in blanks)))
                run = [line]
            blanks = []
    yield from filter(None, (run, *([blank] for blank in blanks)))


def _piece(run: list[str], inline_paths: bool) -> Piece:
    raw = "".join(run)
    bullet = _BULLET.match(run[0])
    if not bullet and _is_decoration(run[0]):
        return Piece(raw)
    body = lines(uncommented(raw[bullet.end() if bullet else 0 :]))
    text = "\n".join((line.removeprefix("  ") if bullet else line).rstrip() for line in body).strip()
    text = text.replace("<\\!--", "<!--").replace("--\\>", "-->")
    return Piece(raw, *scoped(text)) if inline_paths else Piece(raw, text)


def pieces(text: str, *, inline_paths: bool) -> list[Piece]:
    """Their `raw` texts, joined, are the text again."""
    return [_piece(run, inline_paths) for run in _runs(text)]
