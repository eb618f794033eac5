"""The literals of a core that may name something in a repository. Only a lookup can say whether they do."""

import re
from dataclasses import dataclass
from typing import Literal

MOST_MENTIONS = 500
_URL = re.compile(r"://\S*")
_PATH = re.compile(r"(?<![A-Za-z0-9_./~$@+\\-])@?((?:\./)?[A-Za-z0-9_.][A-Za-z0-9_./@+-]*+)")
_SPAN = re.compile(r"`([^`\n]+)`")
_DOTTED = re.compile(r"[A-Za-z_]\w*(?:\.[A-Za-z_]\w*){1,20}", re.ASCII)
_GLOB = re.compile(r"(?=.*\*)(?=.*[./])[\w.*/{},@-]{3,200}")
_WORD = re.compile(r"(?<![\w/-])[A-Za-z_]\w{2,}+(?![/-])", re.ASCII)
_CODE_SHAPED = re.compile(r"[A-Za-z0-9]_|_[A-Za-z0-9]|[a-z][A-Z]|[A-Z]{2}[a-z]{2}")
_TASK = re.compile(r"(?<![\w-])((?:npm|pnpm|yarn|bun)(?: run)?|make|just) ([A-Za-z][\w:-]*\w)")
# After these a word is the tool's own command, whatever scripts there are.
_NEED_RUN = ("npm", "bun")


@dataclass(frozen=True)
class Mention:
    kind: Literal["path", "module", "glob", "symbol", "script", "target"]
    literal: str
    """As the core spells it."""
    name: str
    """What to look for. A script's or a target's starts with its tool."""


def _task(match: re.Match[str]) -> Mention | None:
    tool, name = match.groups()
    if tool in ("make", "just"):
        return Mention("target", match[0], f"{tool} {name}")
    if tool in _NEED_RUN and match[0] not in ("npm test", "npm start"):
        return None
    return Mention("script", match[0], f"npm {name}")


def _path(literal: str, *, is_code: bool) -> Mention | None:
    name = literal.removeprefix("./").rstrip("/")
    is_shaped = "/" in literal or "." in name or (is_code and name[:1].isupper())
    return Mention("path", literal, name) if is_shaped and name and ".." not in name.split("/") else None


def path_spans(text: str, literal: str) -> list[tuple[int, int]]:
    """Where the text has this very path, and not a longer one."""
    found = [match.span(1) for match in _PATH.finditer(text) if match[1].rstrip(".") == literal]
    found += [match.span(1) for match in _SPAN.finditer(text) if match[1] == literal]
    return sorted({(start, start + len(literal)) for start, _ in found})


def mentions(text: str, paths: str | None = None) -> list[Mention]:
    """`paths` is the glob of the core itself."""
    text = _URL.sub(" ", text)
    spans = set(_SPAN.findall(text))
    found = [_task(match) for match in _TASK.finditer(text)]
    for match in _PATH.finditer(text):
        literal = match[1].rstrip(".")
        found.append(_path(literal, is_code=literal in spans))
        found.append(Mention("module", literal, literal) if _DOTTED.fullmatch(literal) else None)
    found += [Mention("glob", glob, glob) for glob in (paths, *filter(_GLOB.fullmatch, sorted(spans))) if glob]
    # Only a code span shows where a name with spaces or in another script ends.
    odd = [span for span in sorted(spans) if not span.isascii() or (" " in span and "/" in span)]
    found += [_path(span, is_code=True) for span in odd if not span.startswith(("/", "~"))]
    for match in _WORD.finditer(text):
        word = match[0]
        after = text[match.end() : match.end() + 4]
        is_file = re.match(r"\.[a-z]{1,3}\b(?!\()", text[match.end() : match.end() + 6]) is not None
        is_named = after.startswith("(") or word in spans or (word.isupper() and after.lstrip().startswith("="))
        if not is_file and (_CODE_SHAPED.search(word) or is_named):
            found.append(Mention("symbol", word, word))
    return list(dict.fromkeys(filter(None, found)))[:MOST_MENTIONS]
