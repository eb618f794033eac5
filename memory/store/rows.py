"""Between the ledger's rows and records."""

import json
import sqlite3
from collections.abc import Callable
from dataclasses import fields
from datetime import UTC, datetime
from functools import cache
from typing import Any, TypeVar, get_args, get_origin

R = TypeVar("R")


def stored(value: object) -> object:
    if isinstance(value, datetime):
        return value.timestamp()
    return json.dumps(value, ensure_ascii=False) if isinstance(value, dict | list | tuple) else value


def _reader(kind: Any) -> Callable[[Any], Any] | None:
    if kind is datetime or datetime in get_args(kind):
        return lambda seconds: datetime.fromtimestamp(seconds, UTC)
    if get_origin(kind) is tuple:
        return lambda text: tuple(json.loads(text))
    return {bool: bool, dict: json.loads}.get(get_origin(kind) or kind)  # type: ignore[return-value]


@cache
def _readers(record: Any) -> list[tuple[str, Callable[[Any], Any] | None]]:
    return [(field.name, _reader(field.type)) for field in fields(record)]


def load(record: type[R], row: sqlite3.Row, **given: object) -> R:
    """A record from the row's columns of the same names, and `given` for the rest."""
    values = {
        name: read(row[name]) if read and row[name] is not None else row[name]
        for name, read in _readers(record)  # type: ignore[arg-type]
        if name not in given
    }
    return record(**values, **given)
