"""What a line of source defines. The common shapes of many languages, and no parser for any."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass

_KEYWORDS = (
    "def|class|function|func|fn|interface|type|enum|struct|trait|module|const|let|var|val|static|final|record|object"
    "|protocol|typedef|define|fun"
)
_DECLARES = re.compile(rf"\b(?:{_KEYWORDS})\*?\s+(?:\([^()]*\)\s*)?\Z")
_MODIFIED = re.compile(r"\s*(?:(?:public|private|protected|static|final|const|async|export|readonly) )+[\w<>\[\], *]*")
_ASSIGNED = re.compile(r"""["']?\s*(?:(?::[^=]{1,60}|[ ]\w{1,20}\s*)?[:?]?=(?!=)|:)\s*(?P<rest>.*)""")
_SCALAR = re.compile(
    r"""(?:(?P<number>-?\d[\d_]*(?:\.\d+)*)[LlUuFf]?|(?P<quote>["'])(?P<text>[^"'\\\n]{1,200})(?P=quote)"""
    r"""|(?P<truth>[Tt]rue|[Ff]alse))(?: as const)?\s*[;,]?\s*(?:(?:#|//|/\*).*)?"""
)
_COMMENT = ("//", "/*", "*", "# ", "--", "<!--")
_SETTINGS = (".toml", ".yaml", ".yml", ".json", ".ini", ".cfg", ".properties")
_TARGETS = re.compile(r"(?m)^([\w. -]+?)[ \t]*::?(?![=:])")
_RECIPES = re.compile(r"(?m)^(?:alias +([\w-]+) *:=|@?([\w-]+)(?:[ \t][^:\n]*)?:(?!=))")


@dataclass(frozen=True)
class Definition:
    path: str
    line: int
    text: str = ""
    value: str | None = None
    """If it is a number, a string or a truth value."""


def is_comment(line: str) -> bool:
    return line.lstrip().startswith(_COMMENT)


def _value(rest: str) -> str | None:
    found = _SCALAR.fullmatch(rest.strip())
    if found is None:
        return None
    return found["number"].replace("_", "") if found["number"] else found["text"] or found["truth"]


def defined(name: str, path: str, number: int, line: str, column: int) -> Definition | None:
    """The definition of the name that stands at this column, if it is one."""
    before, after = line[:column], line[column + len(name) :]
    assigned = _ASSIGNED.match(after)
    is_declared = bool(_DECLARES.search(before)) or bool(_MODIFIED.fullmatch(before) and (assigned or "(" in after[:1]))
    stands_first = not before.strip(" \t\"'")
    # An indented `timeout=5` is an argument more often than a setting.
    is_lasting = not before or name.isupper() or path.endswith(_SETTINGS) or bool(re.match(r": \S+ = ", after))
    if not (is_declared or (assigned and stands_first and is_lasting)):
        return None
    rest = assigned["rest"] if assigned else after if "define" in before else ""
    return Definition(path, number, line.strip(), _value(rest))


def task_tool(path: str) -> str | None:
    """The tool whose tasks a file of this name holds."""
    name = path.rpartition("/")[2].lower()
    if name in ("makefile", "gnumakefile") or name.endswith(".mk"):
        return "make"
    if name.endswith(("justfile", ".just")):
        return "just"
    return "npm" if name == "package.json" else None


def _scripts(text: str) -> list[str]:
    try:
        return list(json.loads(text.lstrip("\ufeff"))["scripts"].keys())
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return []


def tasks(path: str, text: str) -> Iterator[tuple[str, Definition]]:
    """Each by its tool and name."""
    tool = task_tool(path)
    scripts = set(_scripts(text)) if tool == "npm" else set()
    for number, line in enumerate(text.split("\n"), start=1):
        if tool == "npm":
            names = [name for name in re.findall(r'"([^"]+)"\s*:', line) if name in scripts]
        else:
            found = (_TARGETS if tool == "make" else _RECIPES).match(line[:1000])
            names = found[found.lastindex or 0].split() if found else []
        for name in names:
            yield f"{tool} {name}", Definition(path, number, line.strip())
