"""The files that an instruction file takes in with `@path`."""

import os
import re
from pathlib import Path

from ....base.errors import InvalidInput
from ..disk import TextFile
from . import rules

_MOST_HOPS = 5
_MOST_FILES = 200
_PROSE = (".md", ".mdc", ".markdown", ".txt")
_IMPORT = re.compile(r"(?<!\S)@((?:\\ |\S)+)")


def _named_in(path: Path) -> list[str]:
    try:
        text = TextFile.at(path).text or ""
    except (OSError, InvalidInput):  # Adopting the file says what is wrong with it.
        return []
    found = _IMPORT.findall(rules.prose(text)) if len(text) <= rules.MOST_CHARACTERS else []
    return [name.replace("\\ ", " ").partition("#")[0].rstrip(".,;:!?)") for name in found]


def is_within(path: Path, bounds: Path) -> bool:
    return path.is_relative_to(bounds) and ".git" not in path.relative_to(bounds).parts


def follow(first: Path, bounds: Path) -> tuple[list[Path], list[str]]:
    """The file and those that it imports, and a sentence for each that is not followed. None lies out of `bounds`."""
    hops = {first: 0}
    waiting = [first]
    said = []
    for importer in waiting:
        for name in filter(str.isprintable, _named_in(importer)):
            # `realpath` takes a loop of links and an overlong name without raising.
            path = Path(os.path.realpath(importer.parent / os.path.expanduser(name)))  # noqa: PTH111
            is_prose = path.suffix.lower() in _PROSE
            why = None
            if not is_within(path, bounds):
                why = f"it leads out of {bounds}"
            elif not os.path.isfile(path):  # noqa: PTH113
                why = "there is no such file" if is_prose else ""
            elif not is_prose:
                why = "it is not Markdown"
            elif hops[importer] >= _MOST_HOPS or len(hops) >= _MOST_FILES:
                why = f"imports end after {_MOST_HOPS} hops or {_MOST_FILES} files"
            if why and path not in hops:
                said.append(f"@{name} in {importer.name} is not adopted: {why}.")
            elif why is None and path not in hops:
                hops[path] = hops[importer] + 1
                waiting.append(path)
    return waiting, list(dict.fromkeys(said))
