"""Each assistant's files: what they are called, what opens them, and how they are taken apart."""

import hashlib
import json
import re
from dataclasses import dataclass, replace
from typing import Literal

from ...base.errors import InvalidInput
from ..records import Core
from . import markdown
from .markdown import Piece

Target = Literal["copilot", "claude", "cursor", "agents", "memory"]
LinkTarget = Target | Literal["adopted"]

SUFFIXES = {"copilot": ".instructions.md", "claude": ".md", "cursor": ".mdc"}
"""The targets that are a folder of files. The others are one file."""

_PATH_KEYS = {"copilot": "applyTo", "claude": "paths", "cursor": "globs"}
_START, _END = r"(?<![^\r\n\ufeff])", r"[ \t]*(?:\r\n|\r|\n|\Z)"
"""Of a line, whichever way the file ends its lines."""
_FRONT_MATTER = re.compile(rf"\s*---{_END}(.*?){_START}---{_END}", re.DOTALL)
_FENCED = rf"(?P<fence>`{{3,}}(?=[^`\r\n]*[\r\n])|~{{3,}}(?!~)).*?{_START}(?P=fence)[`~]*{_END}"
"""Backticks with another on their line are inline code, and open no block."""
_MARKER = re.compile(r"(<!-- nightcap:(?:begin|end) \w+ -->)")
_GLOB = re.compile(r"(?:\{[^{}]*\}|[^,])+")
_BRACES = re.compile(r"\{([^{}]*,[^{}]*)\}")
_BARE = re.compile(r"(?!.*---)[\w./*][\w./*?,\[\]()@+ -]*")
_QUOTED = re.compile(r""""(?:[^"\\]|\\.)*"|'[^']*'""")
_MOST_GLOBS = 64
_BOM = "\ufeff"


@dataclass(frozen=True)
class Document:
    """A file, or our block in one. `head` and `tail` are never changed."""

    head: str = ""
    pieces: tuple[Piece, ...] = ()
    tail: str = ""
    newline: str = "\n"
    paths: str | None = None
    """What the front matter applies it to."""
    blank: bool = False
    """Whether `head` and `tail` open a file or a block that does not exist yet."""

    @property
    def items(self) -> list[Piece]:
        return [piece for piece in self.pieces if piece.text]

    @property
    def text(self) -> str:
        return self.head + "".join(piece.raw for piece in self.pieces) + self.tail


def _expanded(globs: list[str]) -> list[str]:
    """Cursor splits at every comma, even one between braces."""
    for place, glob in enumerate(globs):
        braces = _BRACES.search(glob)
        if braces and len(globs) < _MOST_GLOBS:
            choices = [glob[: braces.start()] + choice + glob[braces.end() :] for choice in braces[1].split(",")]
            return _expanded(globs[:place] + choices + globs[place + 1 :])
    return globs


def _globs(target: LinkTarget, paths: str | None) -> list[str]:
    globs = [" ".join(glob.split()) for glob in _GLOB.findall(paths or "") if glob.strip()]
    return [] if "**" in globs else _expanded(globs) if target == "cursor" else globs


def _quote(value: str) -> str:
    """JSON is YAML. Some clients end the front matter at any three dashes, even inside a string."""
    escaped = (char if char.isprintable() else json.dumps(char)[1:-1] for char in json.dumps(value, ensure_ascii=False))
    return re.sub(r"-(?=--)", r"\\u002d", "".join(escaped))


def _unquote(value: str) -> str:
    try:
        return str(json.loads(value)) if value.startswith('"') else value[1:-1]
    except ValueError:
        return value[1:-1]


def front_matter(target: LinkTarget, paths: str | None) -> str:
    globs = _globs(target, paths)
    joined = ",".join(globs)
    if target == "copilot":
        fields = [f"applyTo: {_quote(joined or '**')}"]
    elif target == "cursor":
        attached = [f"globs: {joined if _BARE.fullmatch(joined) else _quote(joined)}"] if globs else []
        fields = ["description: Reviewed memory from Nightcap", *attached, f"alwaysApply: {str(not globs).lower()}"]
    else:
        fields = ["paths:", *(f"  - {_quote(glob)}" for glob in globs)] if globs else []
    return "\n".join(["---", *fields, "---", ""]) if fields else ""


def _paths_in(target: LinkTarget, header: str) -> str | None:
    """Not a YAML parser, since Cursor's bare `**/*.py` is not YAML."""
    field = re.search(
        rf"(?m)^{_PATH_KEYS[target]}[ \t]*:(.*(?:\n[ \t-].*)*)", header.replace("\r", "\n").replace("\n\n", "\n")
    )
    found: list[str] = []
    for line in field[1].splitlines() if field else ():
        value = line.strip().removeprefix("- ").strip()
        if value.startswith("[") and value.endswith("]"):
            found += [_unquote(quoted) for quoted in _QUOTED.findall(value)] or [value[1:-1]]
        else:
            opening = _QUOTED.match(value)
            found.append(_unquote(opening[0]) if opening else value.partition(" #")[0])
    return ",".join(_globs(target, ",".join(found))) or None


def file_name(target: LinkTarget, core: Core) -> str:
    """Its file within the link's folder. No name holds a word of a memory."""
    if target not in SUFFIXES:
        return ""
    if target == "copilot":
        return core.id + SUFFIXES[target]
    # A clone has another project id, so a teammate's committed files do not take these names.
    stem = core.scope.replace(":", "-")[:16]
    globs = _globs(target, core.paths)
    if globs:
        stem += "-" + hashlib.sha256(",".join(globs).encode()).hexdigest()[:8]
    return stem + SUFFIXES[target]


def piece_of(target: LinkTarget, core: Core) -> Piece:
    """The core as it will be read back."""
    if target == "adopted":
        return Piece("", core.content, core.paths)
    if target not in SUFFIXES:
        return markdown.pieces(markdown.item_of(core), inline_paths=True)[0]
    piece = markdown.pieces(markdown.item(markdown.with_lead_in(core)), inline_paths=False)[0]
    return replace(piece, paths=",".join(_globs(target, core.paths)) or None)


def _marker(edge: str, scope: str) -> str:
    return f"<!-- nightcap:{edge} {scope.partition(':')[0]} -->"


def has_marker(scope: str, text: str) -> bool:
    """Even one that a code block hides."""
    return any(_marker(edge, scope) in text for edge in ("begin", "end"))


def unmarked(text: str) -> Document:
    """The whole of a file whose block cannot be found. No fence or comment that is left open runs past a marker."""
    parts = _MARKER.split(text)
    return Document(pieces=tuple(piece for part in parts for piece in markdown.pieces(part, inline_paths=True)))


def _block(text: str, scope: str, newline: str) -> Document:
    begin, end = _marker("begin", scope), _marker("end", scope)
    # Markers that the user quotes in a code block are not ours.
    pattern = rf"(?s){_START}(?:{_FENCED}|(?:(?P<begin>{begin})|(?P<end>{end})){_END})"
    markers = [match for match in re.finditer(pattern, text) if match["begin"] or match["end"]]
    if not markers and not (begin in text and end in text and "```" not in text and "~~~" not in text):
        gap = "" if not text.strip(_BOM) else newline if text.endswith(("\n", "\r")) else newline * 2
        return Document(text + gap + begin + newline, (), end + newline, newline, blank=True)
    if [match.lastgroup for match in markers] != ["begin", "end"]:
        raise InvalidInput(f"it needs one line `{begin}` and, after that, one line `{end}`")
    start, stop = markers[0].end(), markers[1].start()
    return Document(text[:start], tuple(markdown.pieces(text[start:stop], inline_paths=True)), text[stop:], newline)


def newline_of(text: str) -> str:
    ending = re.search(r"\r\n|\r|\n", text)
    return ending[0] if ending else "\n"


def heading_matter(text: str) -> tuple[int, str | None]:
    """Where the body of anyone's instruction file starts, and the glob that its front matter gives it."""
    start = len(_BOM) if text.startswith(_BOM) else 0
    header = _FRONT_MATTER.match(text, start)
    # Two rulers with rules between them are no front matter.
    if header is None or not re.match(r"\s*(?:[\w-]+[ \t]*:|\Z)", re.sub(r"(?m)^#.*", "", header[1])):
        return start, None
    if re.search(r"(?m)^alwaysApply:[ \t]*true", header[1]):
        return header.end(), None
    globs = [_paths_in(target, header[1]) for target in ("copilot", "claude", "cursor")]
    return header.end(), next(filter(None, globs), None)


def parse(target: LinkTarget, scope: str, text: str | None) -> Document:
    """`text` is None for a file that does not exist."""
    newline = newline_of(text or "")
    if target == "agents":
        return _block(text or "", scope, newline)
    if text is None:
        return Document(blank=True)
    start = len(_BOM) if text.startswith(_BOM) else 0
    header = _FRONT_MATTER.match(text, start) if target in SUFFIXES else None
    start, paths = (header.end(), _paths_in(target, header[1])) if header else (start, None)
    found = markdown.pieces(text[start:], inline_paths=target not in SUFFIXES)
    pieces = tuple(replace(piece, paths=paths) if paths else piece for piece in found)
    return Document(text[:start], pieces, "", newline, paths)
