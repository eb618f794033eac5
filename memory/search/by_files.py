"""The cores that are about the files that a text names: by their glob, or because they name the same file."""

import re
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase

from ..records import cores
from ..store.ledger import AMONG, Ledger

_TOKEN = re.compile(r"[\w./\\~-]+")
_EXTENSION = re.compile(r"\w\w\.[A-Za-z]\w{0,9}$")
_COMMA_OUTSIDE_BRACES = re.compile(r",(?![^{]*})")
_BRACES = re.compile(r"{([^{}]*)}")
_MOST_FILES = 20
_MOST_GLOBS = 64
_LONGEST_PATH = 300
_MOST_HOLDERS = 50


def files_in(text: str) -> list[str]:
    """Whatever has an extension or a folder. One that is no file matches nothing, and does no harm."""
    tokens = (token.replace("\\", "/").rstrip(".").removeprefix("./") for token in _TOKEN.findall(text))
    paths = [token for token in tokens if len(token) <= _LONGEST_PATH and ("/" in token or _EXTENSION.search(token))]
    return list(dict.fromkeys(path for path in paths if any(map(str.isalnum, path))))[:_MOST_FILES]


def _plain_globs(paths: str) -> list[str]:
    """As fnmatch reads them: it knows no lists and no braces, and its `*` crosses folders."""
    waiting = _COMMA_OUTSIDE_BRACES.split(paths[: _MOST_GLOBS * _LONGEST_PATH])
    plain: list[str] = []
    while waiting and len(plain) < _MOST_GLOBS:
        glob = waiting.pop().strip().removeprefix("./").removeprefix("/")
        braces = _BRACES.search(glob)
        if braces:
            waiting += [glob[: braces.start()] + choice + glob[braces.end() :] for choice in braces[1].split(",")]
        elif glob.strip("*/"):
            plain.append(glob.replace("**/", "*").rstrip("/"))
    return plain


def first_covered(paths: str, files: Iterable[str]) -> str | None:
    """A prompt may give a path from anywhere above the project's root, and a glob may be a folder."""
    patterns = [f"*/{glob}{rest}" for glob in _plain_globs(paths) for rest in ("", "/*")]
    return next((file for file in files for pattern in patterns if fnmatchcase(f"/{file}", pattern)), None)


def _is_same_file(first: str, second: str) -> bool:
    return f"/{first}".endswith(f"/{second}") or f"/{second}".endswith(f"/{first}")


def _naming(ledger: Ledger, file: str, scopes: Sequence[str]) -> list[str]:
    rows = ledger.all(
        "SELECT id, documents.content FROM terms CROSS JOIN documents ON number = terms.rowid "
        f"WHERE terms MATCH ? AND shelf = 'current' AND scope {AMONG} ORDER BY terms.rowid DESC LIMIT {_MOST_HOLDERS}",
        f'"{file.rpartition("/")[2]}"',
        scopes,
    )
    return [row["id"] for row in rows if any(_is_same_file(file, named) for named in files_in(row["content"]))]


def about_files_in(ledger: Ledger, text: str, scopes: Sequence[str]) -> set[str]:
    files = files_in(text)
    if not files:
        return set()
    narrowed = f"SELECT id, paths FROM cores WHERE {cores.CURRENT} AND scope {AMONG} AND paths IS NOT NULL"
    rows = ledger.all(narrowed, scopes)
    covering = {paths for paths in {row["paths"] for row in rows} if first_covered(paths, files)}
    found = {row["id"] for row in rows if row["paths"] in covering}
    for file in filter(_EXTENSION.search, files):
        found.update(_naming(ledger, file, scopes))
    return found
