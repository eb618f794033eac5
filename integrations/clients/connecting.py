"""What `connect` adds to a client's files, and merging it in."""

import codecs
import json
import os
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from ...base.errors import InvalidInput
from ...base.files import read_text, replacing
from ...memory.records import scopes
from . import hooks
from .catalogue import CLIENTS, NAME, TOKEN_INPUT, http_server, program, stdio_server
from .jsonc import Document, Place

_OF_HTTP = ("url", "httpUrl", "headers", "bearer_token_env_var", "http_headers", "env_http_headers")
_OF_STDIO = ("command", "args", "env", "envFile", "env_vars", "cwd")
_THE_USERS_TO_SET = ("tools", "version", "alwaysLoad")
# Whatever path it was installed under, so that a moved Nightcap replaces its hook instead of adding one.
_OWN_HOOK = re.compile(r"(?i)nightcap(?:\.exe|\.cli)?\W+(?:learn|context)\W+hook\b")
_MARKS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


@dataclass(frozen=True)
class Addition:
    file: Path
    config: dict[str, Any]

    @property
    def is_toml(self) -> bool:
        return self.file.suffix == ".toml"

    @property
    def text(self) -> str:
        return tomlkit.dumps(self.config) if self.is_toml else json.dumps(self.config, indent=2, ensure_ascii=False)


@dataclass(frozen=True)
class Connection:
    file: Path
    has_hooks: bool
    lost_command: str | None


def _root() -> Path:
    return scopes.root_above(Path.cwd()) or Path.cwd()


def additions(name: str, *, url: str | None, locked: bool, user_wide: bool, hook: bool) -> list[Addition]:
    """The MCP server, over HTTP if there is a `url`, and then the hook. A project's files go in its checkout's root."""
    client, root = CLIENTS[name], _root()
    project_file = None if user_wide else client.project_file
    server = http_server(client, url, locked=locked) if url else stdio_server(client)
    inputs = {"inputs": [TOKEN_INPUT]} if url and locked and client.asks_for_token else {}
    by_file = {root / project_file if project_file else client.user_file(): {client.key: {NAME: server}} | inputs}
    if hook:
        file, config = hooks.hooks_for(name, program(), root if project_file else None)
        by_file[file] = by_file.get(file, {}) | config
    return [Addition(file, config) for file, config in by_file.items()]


def _settings(file: Path | None) -> dict[str, Any]:
    """Empty for a file that is missing or damaged, which connects nothing."""
    with suppress(InvalidInput, ValueError, RecursionError, TOMLKitError):
        if file:
            found = tomlkit.parse(read_text(file)) if file.suffix == ".toml" else Document(read_text(file)).get(())
            return found if isinstance(found, dict) else {}
    return {}


def connection(name: str) -> Connection | None:
    """What this project's files, or else the user's, have of Nightcap."""
    client, root = CLIENTS[name], _root()
    for file in filter(None, [root / client.project_file if client.project_file else None, client.user_file()]):
        servers = _settings(file).get(client.key)
        server = servers.get(NAME) if isinstance(servers, dict) else None
        if isinstance(server, dict):
            has_hooks = any(any(_own_hooks(_settings(hooks.file_of(name, at)), ())) for at in (root, None))
            command = str(server.get("command", ""))
            is_lost = Path(command).is_absolute() and not shutil.which(command)
            return Connection(file, has_hooks, command if is_lost else None)
    return None


def _runs_nightcap(handler: dict[str, Any]) -> bool:
    lines = [f"{value} {handler.get('args', '')}" for value in handler.values() if isinstance(value, str)]
    return any(map(_OWN_HOOK.search, lines))


def _own_hooks(value: object, place: Place) -> Iterator[tuple[Place, dict[str, Any]]]:
    """The handlers that run Nightcap, however deep the user has grouped them with their own."""
    if isinstance(value, dict) and _runs_nightcap(value):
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
        commands = {key: text for key, text in new.items() if isinstance(text, str | list) and old.get(key) != text}
        if "args" not in new:
            document.remove((*old_place, "args"))
        return _merge(document, old_place, commands)
    if not any(each == item or (isinstance(each, dict) and each.get("id", ()) == item.get("id")) for each in present):
        document.put((*place, len(present)), item)


def _of_other_transport(server: dict[str, Any]) -> Sequence[str]:
    return _OF_STDIO if "url" in server else _OF_HTTP


def _merge_tables(table: dict[str, Any], config: dict[str, Any]) -> None:
    for key, value in config.items():
        if isinstance(value, dict) and key in table:
            if not isinstance(table[key], dict):
                raise ValueError(f"{key} is not a table")
            for leftover in _of_other_transport(value) if key == NAME else ():
                table[key].pop(leftover, None)
            _merge_tables(table[key], value)
        elif table.get(key) != value:
            table[key] = value


def _with(addition: Addition, text: str) -> str:
    if addition.is_toml:
        tables = tomlkit.parse(text)
        _merge_tables(tables, addition.config)
        merged = tomlkit.dumps(tables)
        tomlkit.parse(merged)  # An inline table cannot hold every value.
        return re.sub(r"\r?\n", "\r\n", merged) if "\r\n" in text else merged
    document = Document(text)
    _merge(document, (), addition.config)
    return document.text


def _merge(document: Document, place: Place, config: dict[str, Any]) -> None:
    _expect(document, place, dict)
    for key, value in config.items():
        inner = (*place, key)
        if isinstance(value, dict):
            _merge(document, inner, value)
            for leftover in _of_other_transport(value) if key == NAME else ():
                document.remove((*inner, leftover))
        elif isinstance(value, list) and isinstance(value[0], dict):
            _expect(document, inner, list)
            for item in value:
                _merge_item(document, inner, item)
        elif key not in _THE_USERS_TO_SET or document.get(inner) is None:
            document.put(inner, value)


def _merged(addition: Addition) -> bytes | None:
    """The file's new bytes, in the encoding that it has, or None if it says all that already."""
    file = addition.file
    before, raw = (read_text(file), file.read_bytes()) if file.exists() else ("", b"")
    try:
        after = _with(addition, before)
        mark = next((mark for mark in _MARKS if raw.startswith(mark)), b"")
        return None if after == before else mark + after.encode(_MARKS.get(mark, "utf-8"))
    except json.JSONDecodeError as error:
        problem = f"is not valid JSON at line {error.lineno}, column {error.colno} ({error.msg.removesuffix(' at')})"
        raise InvalidInput(f"{file} {problem}, so nothing was written.") from error
    except (ValueError, RecursionError, TOMLKitError) as error:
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
