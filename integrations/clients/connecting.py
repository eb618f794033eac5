"""What `connect` adds to a client's files, and merging it in."""

import codecs
import json
import os
import re
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...base.errors import InvalidInput
from ...base.files import read_text, replacing
from .catalogue import CLIENTS, NAME, TOKEN_INPUT, http_server, program, stdio_server
from .hooks import hook_for
from .jsonc import Document, Place

_OTHER_TRANSPORT = {"stdio": ("url", "headers"), "http": ("command", "args", "env", "envFile", "cwd")}
# Whatever path it was installed under, so that a moved Nightcap replaces its hook instead of adding one.
_OWN_HOOK = re.compile(r"(?i)nightcap(?:\.exe|\.cli)?\W+learn\W+hook\b")
_MARKS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


@dataclass(frozen=True)
class Addition:
    file: Path
    config: dict[str, Any]


def additions(name: str, *, url: str | None, locked: bool, user_wide: bool, hook: bool) -> list[Addition]:
    """The MCP server, over HTTP if there is a `url`, and then the hook. A project's files go in its checkout's root."""
    client, here = CLIENTS[name], Path.cwd()
    root = next((folder for folder in (here, *here.parents) if (folder / ".git").exists()), here)
    project_file = None if user_wide else client.project_file
    server = http_server(client, url, locked=locked) if url else stdio_server(client)
    inputs = {"inputs": [TOKEN_INPUT]} if url and locked and client.asks_for_token else {}
    found = [
        Addition(root / project_file if project_file else client.user_file(), {client.key: {NAME: server}} | inputs)
    ]
    if hook:
        found.append(Addition(*hook_for(name, program(), user_wide=not project_file, root=root)))
    return found


def _own_hooks(value: object, place: Place) -> Iterator[tuple[Place, dict[str, Any]]]:
    """The handlers that run Nightcap, however deep the user has grouped them with their own."""
    if isinstance(value, dict) and any(isinstance(each, str) and _OWN_HOOK.search(each) for each in value.values()):
        yield place, value
    elif isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _own_hooks(inner, (*place, key))


def _expect(document: Document, place: Place, kind: type) -> None:
    found = document.get(place)
    if not isinstance(found, kind) and (found is not None or not place):
        what = ".".join(map(str, place)) or "its top level"
        raise ValueError(f"{what} is not {'an object' if kind is dict else 'a list'}")


def _merge_item(document: Document, place: Place, item: dict[str, Any]) -> None:
    present = document.get(place) or []
    for (old_place, old), (_, new) in zip(_own_hooks(present, place), _own_hooks(item, ()), strict=False):
        commands = {key: text for key, text in new.items() if isinstance(text, str) and old.get(key) != text}
        return _merge(document, old_place, commands)
    if not any(each == item or (isinstance(each, dict) and each.get("id", ()) == item.get("id")) for each in present):
        document.put((*place, len(present)), item)


def _merge(document: Document, place: Place, config: dict[str, Any]) -> None:
    _expect(document, place, dict)
    for key, value in config.items():
        inner = (*place, key)
        if isinstance(value, dict):
            _merge(document, inner, value)
            for leftover in _OTHER_TRANSPORT[value["type"]] if key == NAME else ():
                document.remove((*inner, leftover))
        elif isinstance(value, list) and isinstance(value[0], dict):
            _expect(document, inner, list)
            for item in value:
                _merge_item(document, inner, item)
        elif key not in ("tools", "version") or document.get(inner) is None:  # Those two are the user's to set.
            document.put(inner, value)


def _merged(addition: Addition) -> bytes | None:
    """The file's new bytes, in the encoding that it has, or None if it says all that already."""
    file = addition.file
    before, raw = (read_text(file), file.read_bytes()) if file.exists() else ("", b"")
    try:
        document = Document(before)
        _merge(document, (), addition.config)
        mark = next((mark for mark in _MARKS if raw.startswith(mark)), b"")
        return None if document.text == before else mark + document.text.encode(_MARKS.get(mark, "utf-8"))
    except json.JSONDecodeError as error:
        problem = f"is not valid JSON at line {error.lineno}, column {error.colno} ({error.msg.removesuffix(' at')})"
        raise InvalidInput(f"{file} {problem}, so nothing was written.") from error
    except (ValueError, RecursionError) as error:
        why = "it is nested too deep" if isinstance(error, RecursionError) else error
        raise InvalidInput(f"Cannot add to {file}: {why}, so nothing was written.") from error


def write(wanted: Sequence[Addition]) -> list[bool]:
    """Whether each file changed. None is written unless all can be merged."""
    merged = [_merged(addition) for addition in wanted]
    for addition, content in zip(wanted, merged, strict=True):
        if content is None:
            continue
        # A link into someone's dotfiles stays a link, and a private file stays private.
        file = addition.file.resolve()
        with replacing(file) as scratch, scratch.open("wb") as output:
            if file.exists():
                shutil.copymode(file, scratch)
            output.write(content)
            output.flush()
            os.fsync(output.fileno())
    return [content is not None for content in merged]
